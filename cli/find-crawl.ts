import type { Holdings } from "../shared/crawls/carrel.ts";
import type { Crawl } from "../shared/model/crawl.ts";

export async function findCrawl({ catalog }: Holdings, idOrKey: string): Promise<Crawl> {
  const crawl = (await catalog.crawl(idOrKey)) ?? (await catalog.crawlAt(idOrKey));
  if (!crawl) throw new Error(`There is no crawl ${idOrKey}. "carrel crawl list" shows those there are.`);
  return crawl;
}
