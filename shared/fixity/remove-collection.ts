import type { Carrel } from "../crawls/carrel.ts";
import type { Crawl } from "../model/crawl.ts";

/** Hides a collection at once, and gives its crawls, each of which is still to be removed by a job. */
export async function closeCollection({ catalog }: Carrel, collection: string, by: string): Promise<Crawl[]> {
  await catalog.record({ kind: "remove-collection", collection }, by);
  return (await catalog.crawls()).filter((crawl) => crawl.collection === collection);
}
