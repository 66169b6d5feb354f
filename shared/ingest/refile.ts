import type { Carrel } from "../crawls/carrel.ts";
import { workFolder } from "../crawls/progress.ts";
import type { Crawl } from "../model/crawl.ts";
import { save, UNREAD } from "./commit.ts";

/** Puts a crawl in another collection, to be read again there. Its file stays where it is. */
export async function refile(carrel: Carrel, crawl: Crawl, collection: string): Promise<void> {
  await carrel.derived.deleteAll(workFolder(crawl));
  await carrel.index.dropDocuments(crawl.id);
  await save(carrel, { ...crawl, ...UNREAD, collection, status: "queued" });
}
