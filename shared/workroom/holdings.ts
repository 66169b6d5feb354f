import pMap from "p-map";
import { toArray } from "../base/iterables.ts";
import type { Parts } from "../crawls/carrel.ts";
import { type Progress, readProgress } from "../crawls/progress.ts";
import type { Curation } from "../model/actions.ts";
import type { Crawl } from "../model/crawl.ts";
import { EVERYTHING } from "../model/scope.ts";

export type CrawlWithProgress = Crawl & { progress?: Progress };

/** Newest first. They come from the index, as the catalog would take one read for each crawl. */
export async function crawlsOf({ index }: Parts<"index">, collection?: string): Promise<Crawl[]> {
  const crawls = await toArray(index.eachCrawl(EVERYTHING, collection));
  return crawls.sort((a, b) => b.added.localeCompare(a.added));
}

export function withProgress(holdings: Parts<"derived">, crawls: Crawl[]): Promise<CrawlWithProgress[]> {
  const watch = async (crawl: Crawl) =>
    crawl.status === "indexing" ? { ...crawl, progress: await readProgress(holdings, crawl) } : crawl;
  return pMap(crawls, watch, { concurrency: 8 });
}

/** The collections that have crawls, and those that a curator has made and not removed. */
export function collectionIds({ collections }: Curation, crawls: Crawl[]): string[] {
  const described = [...collections].filter(([, { removed }]) => !removed).map(([id]) => id);
  return [...new Set([...described, ...crawls.map(({ collection }) => collection)])].sort();
}
