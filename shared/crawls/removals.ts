import type { Catalog } from "../catalog/catalog.ts";
import type { Crawl } from "../model/crawl.ts";
import type { JobOf } from "../model/job.ts";

/** Hides crawls at once, whatever the queue is busy with, and gives the jobs that are to remove them. */
export async function askForRemoval(
  catalog: Catalog,
  crawls: readonly Crawl[],
  by: string,
  reason?: string,
): Promise<JobOf<"remove">[]> {
  const named = crawls.map(({ id, source }) => ({ crawl: id, key: source.key }));
  if (named.length > 0) await catalog.record({ kind: "remove-crawls", crawls: named, reason }, by);
  return named.map((one) => ({ kind: "remove", ...one, by, reason }));
}

/** A job's `revive`: the number that the next removal will have. The job undoes only those before it. */
export async function revivalNow(catalog: Catalog): Promise<number> {
  return (await catalog.curation()).lastRemoval + 1;
}

/** Ends the hiding of a removed crawl that is to be indexed again. */
export async function recordRevival(catalog: Catalog, crawl: string): Promise<void> {
  if ((await catalog.curation()).removals.has(crawl))
    await catalog.record({ kind: "revive-crawl", crawl }, "ingest");
}
