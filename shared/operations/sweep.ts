import { messageOf } from "../base/errors.ts";
import { damageOf } from "../catalog/damage.ts";
import type { Carrel } from "../crawls/carrel.ts";
import { isUnderWay, lostCrawls, noteLost } from "../crawls/completeness.ts";
import { needsScreening } from "../crawls/download-offer.ts";
import { thumbnailsMade } from "../crawls/thumbnails.ts";
import { isSettled } from "../ingest/ingest-job.ts";
import { keysWithNewVersions, type Pinned } from "../ingest/new-versions.ts";
import { filedUnder } from "../model/actions.ts";
import { isArchiveKey } from "../model/archive-key.ts";
import type { Crawl } from "../model/crawl.ts";
import type { JobOf, Turn, Verdict } from "../model/job.ts";
import { EVERYTHING } from "../model/scope.ts";
import { backupIsDue } from "./backup.ts";

const CUES_AT_ONCE = 100;

type Cue = "ingest" | "hash" | "thumbnail" | "screen";

/** Mends what lost events left undone, by cueing every key on which archive, catalog and index disagree. */
export async function sweep(carrel: Carrel, job: JobOf<"sweep">, turn: Turn): Promise<Verdict> {
  const { index, queue } = carrel;
  // First, as the catalog is worth saving also while the archive cannot be listed.
  if (await backupIsDue(carrel)) await queue.send([{ kind: "backup" }]);
  const cues = [...(await findCues(carrel))]
    .filter(([key]) => job.after === undefined || key > job.after)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, kind]) => ({ kind, key }));
  while (cues.length > 0) {
    const sent = cues.splice(0, CUES_AT_ONCE);
    await queue.send(sent);
    if (cues.length > 0 && Date.now() >= turn.deadline) return { ...job, after: sent.at(-1)?.key };
  }
  if ((await index.isOutdated()) && !(await index.nextGeneration())) await queue.send([{ kind: "reindex" }]);
  return "done";
}

async function findCues(carrel: Carrel): Promise<Map<string, Cue>> {
  const { archive, catalog, index } = carrel;
  const unclaimed = new Map<string, string>();
  try {
    for await (const { key, tag } of archive.list("")) if (isArchiveKey(key)) unclaimed.set(key, tag);
  } catch (cause) {
    throw new Error(`The sweep halted, as ${archive.location} cannot be listed: ${messageOf(cause)}`, {
      cause,
    });
  }

  const cues = new Map<string, Cue>();
  const pictured = await thumbnailsMade(carrel);
  const unindexed = new Set(await catalog.crawlIds());
  const wasLost = await lostCrawls(carrel);
  const curation = await catalog.curation();
  const { removals } = curation;
  // Without room, a cue that can only add pages would wait, and hold up the later jobs of its key.
  const hasRoom = !(await index.disks?.shortage());
  const lost: string[] = [];
  const pinned: Pinned[] = [];
  for await (const crawl of index.eachCrawl(EVERYTHING)) {
    const { key } = crawl.source;
    if (!unindexed.delete(crawl.id)) {
      await carrel.queue.send([{ kind: "forget", key, crawl: crawl.id }]);
      continue;
    }
    if (wasLost.has(crawl.id) && isUnderWay(crawl)) lost.push(crawl.id);
    const isMisfiled = filedUnder(curation, crawl) !== crawl.collection;
    const cue =
      crawl.removed || removals.has(crawl.id) || isMisfiled
        ? "ingest"
        : cueFor(crawl, unclaimed.get(key), hasRoom);
    if (cue) cues.set(key, cue);
    else if (crawl.thumbnail && !pictured.has(crawl.id)) cues.set(key, "thumbnail");
    else if (needsScreening(curation, crawl)) cues.set(key, "screen");
    if (cue !== "ingest" && crawl.status === "indexed" && crawl.source.versionId)
      pinned.push({ source: crawl.source, updated: crawl.updated });
    if (crawl.status !== "missing") unclaimed.delete(key);
  }
  if (hasRoom) for (const key of await keysWithNewVersions(carrel, pinned)) cues.set(key, "ingest");
  for (const id of unindexed) {
    // Audits and `status` name a damaged record.
    const crawl = await catalog.crawl(id).catch((error) => void damageOf(error));
    if (!crawl) continue;
    const { key, tag } = crawl.source;
    if (!crawl.removed && !removals.has(id) && (crawl.status === "indexed" || wasLost.has(id))) lost.push(id);
    if (!crawl.removed && (hasRoom || removals.has(id))) cues.set(key, "ingest");
    else if (crawl.removed?.fileKept && unclaimed.get(key) === tag) unclaimed.delete(key);
  }
  if (hasRoom) for (const key of unclaimed.keys()) cues.set(key, "ingest");
  if (lost.length + wasLost.size > 0) await noteLost(carrel, lost);
  return cues;
}

function cueFor(crawl: Crawl, tag: string | undefined, hasRoom: boolean): Cue | undefined {
  if (tag === undefined) return crawl.status === "missing" ? undefined : "ingest";
  if (tag !== crawl.source.tag) return "ingest";
  if (!isSettled(crawl)) return hasRoom ? "ingest" : undefined;
  return crawl.sha256 && crawl.fixity && crawl.fixity.result !== "MISSING" ? undefined : "hash";
}
