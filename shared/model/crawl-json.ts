import type { Crawl } from "./crawl.ts";
import { resultOf } from "./fixity-event.ts";

/** A crawl as scripts see it. Every field is always there; what is not known is null. */
export function crawlJson(crawl: Crawl) {
  const { provenance, fixity } = crawl;
  const signature = crawl.sha256 ? fixity?.signature : undefined;
  return {
    id: crawl.id,
    collection: crawl.collection,
    key: crawl.source.key,
    status: crawl.status,
    pages: crawl.pages,
    captures: crawl.captures,
    software: provenance?.software ?? null,
    created: provenance?.created ?? null,
    title: provenance?.title ?? null,
    sha256: crawl.sha256 ?? null,
    // A signature has no verdict until the whole file has been read.
    signature: {
      kind: signature?.kind ?? provenance?.signature ?? null,
      verdict: signature?.verdict ?? (provenance?.signature === "none" ? "unsigned" : null),
    },
    fixity: fixity ? { ...fixity, result: resultOf(crawl) ?? fixity.result } : null,
    removed: crawl.removed?.at ?? null,
    warnings: crawl.warnings,
    error: crawl.error?.message ?? null,
    size: crawl.source.size,
    revision: crawl.revision,
    added: crawl.added,
    span: crawl.span ?? null,
    provenance: provenance ?? null,
    thumbnail: crawl.thumbnail ?? null,
    receipt: crawl.receipt ?? null,
    screening: crawl.screening ?? null,
  };
}

export type CrawlJson = ReturnType<typeof crawlJson>;
