import type { Catalog } from "../catalog/catalog.ts";
import { eventsOf, recordEvent } from "../catalog/fixity-history.ts";
import type { Carrel } from "../crawls/carrel.ts";
import { askForRemoval } from "../crawls/removals.ts";
import { THUMBNAILS } from "../crawls/thumbnails.ts";
import { COPIES } from "../model/access-copy.ts";
import type { Crawl } from "../model/crawl.ts";
import type { JobOf, Verdict } from "../model/job.ts";
import { EVERYTHING } from "../model/scope.ts";
import type { StoredObject } from "../model/stored-object.ts";
import { fingerprintOf } from "../storage/fingerprint.ts";
import { withdraw } from "./commit.ts";

/** Takes a crawl out of the holdings. Its record and history stay in the catalog, and its file in the archive. */
export async function removeCrawl(carrel: Carrel, job: JobOf<"remove">): Promise<Verdict> {
  const { archive, catalog, index } = carrel;
  const { key, by, reason } = job;
  const crawl = await catalog.crawl(job.crawl);
  if (!crawl) return "done";
  if (crawl.source.key !== key) return { ...job, key: crawl.source.key };
  if (!crawl.removed) {
    // A revival that was under way when this was asked for may have ended its hiding.
    if (!(await catalog.curation()).removals.has(crawl.id)) await askForRemoval(catalog, [crawl], by, reason);
    const object = await archive.head(key);
    const source = object ? await sourceOf(carrel, crawl, object) : {};
    const at = await recordRemoval(catalog, crawl, { by, reason });
    await withdraw(
      carrel,
      { ...crawl, ...source, removed: { at, fileKept: Boolean(object) } },
      { status: "missing" },
    );
  }
  await index.dropCrawl(crawl.id);
  await carrel.derived.deleteAll(`${COPIES}${crawl.id}/`);
  await carrel.derived.deleteAll(THUMBNAILS + crawl.id);
  return "done";
}

/** Puts a removal in the crawl's history, unless an earlier attempt has, and gives its time. */
export async function recordRemoval(
  catalog: Catalog,
  crawl: Crawl,
  { by, reason }: { by: string; reason?: string },
): Promise<string> {
  const last = (await eventsOf(catalog, crawl)).at(-1);
  if (last?.type === "removal" && last.by === by) return last.at;
  return (await recordEvent(catalog, crawl, { type: "removal", key: crawl.source.key, by, note: reason })).at;
}

/** Whether ingest is to leave a key alone: its crawl was removed, and it holds nothing or the file that was kept. */
export async function staysRemoved(
  carrel: Carrel,
  job: JobOf<"ingest">,
  crawl?: Crawl,
  object?: StoredObject,
): Promise<boolean> {
  if (!crawl?.removed) return false;
  if (await carrel.index.crawl(EVERYTHING, crawl.id)) await carrel.index.dropCrawl(crawl.id);
  if (!object) return true;
  if (job.revive || !crawl.removed.fileKept) return false;
  if (object.tag === crawl.source.tag) return true;
  const now = await sourceOf(carrel, crawl, object);
  if (now.fingerprint !== crawl.fingerprint) return false;
  // The new tag is kept, so that the sweep has no more to ask.
  await carrel.catalog.saveCrawl({ ...crawl, ...now });
  return true;
}

async function sourceOf({ archive }: Carrel, crawl: Crawl, object: StoredObject) {
  const { key, size, tag, versionId } = object;
  // A file in cold storage cannot be read, and one with the same tag need not be.
  const fingerprint =
    tag === crawl.source.tag ? crawl.fingerprint : await fingerprintOf(archive.open(object));
  return { source: { ...crawl.source, key, size, tag, versionId }, fingerprint };
}
