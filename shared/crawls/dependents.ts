import { baseName } from "../formats/wacz/layout.ts";
import { AWAITED, type Crawl, fileNameOf } from "../model/crawl.ts";
import type { JobOf } from "../model/job.ts";
import { EVERYTHING } from "../model/scope.ts";
import type { CrawlQuery, SearchIndex } from "../search/search-index.ts";

const CRAWLS_AT_ONCE = 50;
const PAGES_AT_ONCE = 500;

/** Has a crawl's dependents look for their originals again. */
export async function revisitJobsFor(index: SearchIndex, crawl: Crawl): Promise<JobOf<"revisits">[]> {
  return (await dependentsOf(index, crawl)).map(({ source }) => ({ kind: "revisits", key: source.key }));
}

/** The other crawls whose revisits may gain or lose an original now that this one has changed. */
export async function dependentsOf(index: SearchIndex, crawl: Crawl): Promise<Crawl[]> {
  const found: Crawl[] = [];
  for await (const batch of batches(index, { dependsOn: crawl.id })) found.push(...batch);
  if (crawl.status === "indexed") {
    for await (const batch of batches(index, { collection: crawl.collection, dependsOn: AWAITED })) {
      found.push(...(await servedBy(index, crawl, batch)));
    }
  }
  return found.filter(({ id }) => id !== crawl.id);
}

async function* batches(index: SearchIndex, query: Omit<CrawlQuery, "limit">): AsyncGenerator<Crawl[]> {
  for (let offset = 0, total = 1; offset < total; offset += CRAWLS_AT_ONCE) {
    const found = await index.crawls(EVERYTHING, { ...query, offset, limit: CRAWLS_AT_ONCE });
    total = found.total;
    yield found.crawls;
  }
}

/** Without this, each arrival would set off a job for every crawl that lacks an original. */
async function servedBy(index: SearchIndex, crawl: Crawl, waiting: Crawl[]): Promise<Crawl[]> {
  const own = { crawl: crawl.id, revision: crawl.revision };
  const payloads = waiting.flatMap(({ awaited }) => awaited?.payloads ?? []);
  const keys = waiting.flatMap(({ awaited }) => awaited?.keys ?? []);
  const byPayload = payloads.length > 0 ? await index.originals(EVERYTHING, payloads, own) : [];
  const query = { ...own, keys, revisit: false, limit: PAGES_AT_ONCE };
  const byKey = keys.length > 0 ? await index.pages(EVERYTHING, query) : [];
  if (byKey.length === PAGES_AT_ONCE) return waiting;
  const held = new Set([
    ...byPayload.map(({ payload }) => payload),
    ...byKey.map(({ key }) => key),
    ...[fileNameOf(crawl), ...crawl.packages].map(baseName),
  ]);
  return waiting.filter(({ awaited, provenance }) => {
    const required = provenance?.requires.map(baseName) ?? [];
    return !awaited || [...awaited.payloads, ...awaited.keys, ...required].some((one) => held.has(one));
  });
}
