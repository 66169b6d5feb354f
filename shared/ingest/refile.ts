import type { Carrel } from "../carrel.ts";
import type { JobOf, Verdict } from "../jobs/job.ts";
import { workFolder } from "../jobs/progress.ts";
import { save, UNREAD } from "./commit.ts";

/** Puts a crawl in another collection, and has it read again there. Its file stays where it is. */
export async function refile(carrel: Carrel, { key, collection }: JobOf<"refile">): Promise<Verdict> {
  const crawl = await carrel.catalog.crawlAt(key);
  if (crawl && crawl.collection !== collection) {
    await carrel.derived.deleteAll(workFolder(crawl));
    await carrel.index.dropDocuments(crawl.id);
    await save(carrel, { ...crawl, ...UNREAD, collection, status: "queued" });
  }
  return { kind: "ingest", key, whole: true };
}
