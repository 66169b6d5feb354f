import { pMapIterable } from "p-map";
import { messageOf } from "../base/errors.ts";
import { damageOf } from "../catalog/damage.ts";
import type { Parts } from "../crawls/carrel.ts";
import { lostCrawls, noteLost } from "../crawls/completeness.ts";
import { type JobKind, type JobParts, jobsDue, ofKind } from "../crawls/jobs/kind.ts";
import { isSettled, isUnderWay } from "../crawls/life-cycle.ts";
import { storeHiddenCrawls } from "../crawls/rules.ts";
import { keysWithNewVersions, type Pinned } from "../ingest/new-versions.ts";
import { type Curation, filedUnder } from "../model/actions.ts";
import { isArchiveKey } from "../model/archive-key.ts";
import type { Crawl } from "../model/crawl.ts";
import type { Job } from "../model/job.ts";
import { EVERYTHING } from "../model/scope.ts";
import type { ObjectStore } from "../storage/object-store.ts";

const KEYS_AT_ONCE = 100;
const WORKSPACE = { folder: "sweep/" };

declare module "../model/job.ts" {
  interface JobKinds {
    sweep: object;
  }
}

/** Makes up for lost events, by queueing the jobs that are due. */
export const sweepJob: JobKind<"sweep"> = {
  kind: "sweep",
  schema: ofKind({}),
  async steps(carrel, { hop }, turn) {
    const fresh = { after: "" };
    const cursor = hop ? await turn.resume(WORKSPACE, fresh) : turn.keep(WORKSPACE, fresh);
    if (!hop) await carrel.catalog.log.maintain();
    // First, as the catalog is worth saving also while the archive cannot be listed.
    if (!hop) for (const kind of carrel.jobKinds) await kind.atSweep?.(carrel);
    const due = await findDue(carrel);
    await storeHiddenCrawls(carrel);
    const keys = [...due.keys()].filter((key) => key > cursor.after).sort();
    while (keys.length > 0) {
      const sent = keys.splice(0, KEYS_AT_ONCE);
      await carrel.queue.send(sent.flatMap((key) => due.get(key) ?? []));
      cursor.after = sent.at(-1) as string;
      if (keys.length > 0) await turn.step();
    }
    return "done";
  },
};

/** The jobs of each key: an ingest where archive, catalog and index disagree, and else those that say they are due. */
async function findDue(carrel: JobParts): Promise<Map<string, Job[]>> {
  const { catalog, derived, index } = carrel;
  const unclaimed = await tagsByKey(carrel);
  const due = new Map<string, Job[]>();
  const ingest = (key: string) => due.set(key, [{ kind: "ingest", key }]);
  const unindexed = new Set(await catalog.crawlIds());
  const wasLost = await lostCrawls(carrel);
  const curation = await catalog.curation();
  const { removals } = curation;
  const facts = { curation, isJustRead: false, hasDerived: byListing(derived) };
  // Without room, a job that can only add pages would wait, and hold up the later jobs of its key.
  const hasRoom = !(await index.disks?.shortage());
  const lost: string[] = [];
  const pinned: Pinned[] = [];
  for await (const crawl of index.eachCrawl(EVERYTHING)) {
    const { key, versionId } = crawl.source;
    if (!unindexed.delete(crawl.id)) {
      await carrel.queue.send([{ kind: "forget", key, crawl: crawl.id }]);
      continue;
    }
    if (wasLost.has(crawl.id) && isUnderWay(crawl)) lost.push(crawl.id);
    if (needsIngest(crawl, unclaimed.get(key), curation, hasRoom)) ingest(key);
    else {
      const jobs = await jobsDue(carrel, crawl, facts);
      if (jobs.length > 0) due.set(key, jobs);
      if (crawl.status === "indexed" && versionId)
        pinned.push({ source: crawl.source, updated: crawl.updated });
    }
    if (crawl.status !== "missing") unclaimed.delete(key);
  }
  if (hasRoom) for (const key of await keysWithNewVersions(carrel, pinned)) ingest(key);
  // Audits and `status` name a damaged record.
  const read = (id: string) => catalog.crawl(id).catch((error) => void damageOf(error));
  for await (const crawl of pMapIterable(unindexed, read, { concurrency: 32 })) {
    if (!crawl) continue;
    const { id } = crawl;
    const { key, tag } = crawl.source;
    if (!crawl.removed && !removals.has(id) && (crawl.status === "indexed" || wasLost.has(id))) lost.push(id);
    if (!crawl.removed && (hasRoom || removals.has(id))) ingest(key);
    else if (crawl.removed?.fileKept && unclaimed.get(key) === tag) unclaimed.delete(key);
  }
  if (hasRoom) for (const key of unclaimed.keys()) ingest(key);
  if (lost.length + wasLost.size > 0) await noteLost(carrel, lost);
  return due;
}

async function tagsByKey({ archive }: Parts<"archive">): Promise<Map<string, string>> {
  const tags = new Map<string, string>();
  try {
    for await (const { key, tag } of archive.list("")) if (isArchiveKey(key)) tags.set(key, tag);
  } catch (cause) {
    throw new Error(`The sweep halted, as ${archive.location} cannot be listed: ${messageOf(cause)}`, {
      cause,
    });
  }
  return tags;
}

/** `tag` is that of the file at the crawl's key, if there is one. */
function needsIngest(crawl: Crawl, tag: string | undefined, curation: Curation, hasRoom: boolean): boolean {
  if (crawl.removed || curation.removals.has(crawl.id) || filedUnder(curation, crawl) !== crawl.collection)
    return true;
  if (tag === undefined) return crawl.status !== "missing";
  return tag !== crawl.source.tag || (hasRoom && !isSettled(crawl));
}

/** Tells whether a key exists from one listing of its first folder, as a request for each crawl would be too many. */
function byListing(store: ObjectStore): (key: string) => Promise<boolean> {
  const folders = new Map<string, Set<string>>();
  return async (key) => {
    const folder = key.slice(0, key.indexOf("/") + 1);
    const keys = folders.get(folder) ?? new Set();
    if (!folders.has(folder)) for await (const object of store.list(folder)) keys.add(object.key);
    folders.set(folder, keys);
    return keys.has(key);
  };
}
