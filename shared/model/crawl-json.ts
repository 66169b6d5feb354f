import { english, inEnglish } from "../base/messages.ts";
import type { Crawl } from "./crawl.ts";
import { resultOf, type Signature } from "./fixity-event.ts";

/** A crawl as scripts see it. Every field is always there; what is not known is null. */
export function crawlJson(crawl: Crawl) {
  const { provenance, fixity, receipt } = crawl;
  const signature = crawl.sha256 ? fixity?.signature : undefined;
  const reason = receipt?.replay.reason;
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
    fixity: fixity
      ? { ...fixity, result: resultOf(crawl) ?? fixity.result, signature: signatureJson(fixity.signature) }
      : null,
    removed: crawl.removed?.at ?? null,
    warnings: crawl.warnings.map((warning) => ({ ...warning, message: english(warning.message) })),
    error: crawl.error ? english(crawl.error.message) : null,
    size: crawl.source.size,
    revision: crawl.revision,
    added: crawl.added,
    span: crawl.span ?? null,
    provenance: provenance ?? null,
    thumbnail: crawl.thumbnail ?? null,
    receipt: receipt
      ? { ...receipt, replay: { ...receipt.replay, reason: reason && english(reason) } }
      : null,
    screening: crawl.screening ?? null,
  };
}

export function signatureJson(signature?: Signature) {
  return signature && { ...signature, notes: signature.notes.map(inEnglish) };
}

export type CrawlJson = ReturnType<typeof crawlJson>;
