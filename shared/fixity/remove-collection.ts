import type { Carrel } from "../carrel.ts";
import type { Crawl } from "../catalog/crawl.ts";
import type { JobOf } from "../jobs/job.ts";

export function removalJob({ id, source }: Crawl, by: string, reason?: string): JobOf<"remove"> {
  return { kind: "remove", key: source.key, crawl: id, by, reason };
}

/** Hides a collection at once, and gives its crawls, each of which is still to be removed by a job. */
export async function closeCollection({ catalog }: Carrel, collection: string, by: string): Promise<Crawl[]> {
  await catalog.record({ kind: "remove-collection", collection }, by);
  return (await catalog.crawls()).filter((crawl) => crawl.collection === collection);
}
