import { hashOf } from "../base/ids.ts";
import type { Carrel } from "../crawls/carrel.ts";
import { save, UNREAD } from "../ingest/commit.ts";
import { inheritRestrictions } from "../ingest/inherit.ts";
import type { Crawl } from "../model/crawl.ts";
import type { JobOf, Verdict } from "../model/job.ts";
import { readJson } from "../storage/read-json.ts";

/** Where an imported record waits in `derived/`. */
export const waitingRecord = (id: string) => `imports/${id}.json`;

/** Enters an imported crawl in the catalog ahead of its file, so that ingest knows the file by its old id. */
export async function adopt(carrel: Carrel, job: JobOf<"adopt">): Promise<Verdict> {
  const { catalog, derived } = carrel;
  const given = await readJson<Crawl>(derived, waitingRecord(job.crawl));
  if (given && !(await catalog.crawl(given.id))) {
    const crawl: Crawl = { ...given, ...UNREAD, status: "missing", revision: hashOf([given.id], 12) };
    const atKey = await catalog.crawlAt(job.key);
    const isFree = !atKey || atKey.removed;
    // Whether it awaits review was settled when its holds were imported.
    await inheritRestrictions(carrel, crawl, await catalog.crawlsLike(crawl.fingerprint), false);
    if (isFree) await catalog.pointTo(crawl);
    if (crawl.removed) await catalog.saveCrawl(crawl);
    else if (isFree) await save(carrel, crawl);
  }
  await derived.deleteAll(waitingRecord(job.crawl));
  return "done";
}
