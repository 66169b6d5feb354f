import {
  BadInputError,
  LimitError,
  messageOf,
  NoRoomError,
  ObjectChangedError,
  withPlace,
} from "../base/errors.ts";
import type { Carrel } from "../crawls/carrel.ts";
import { loadWork } from "../crawls/progress.ts";
import { endsWhole } from "../formats/warc/bare.ts";
import { readDirectory } from "../formats/zip/directory.ts";
import { filedUnder } from "../model/actions.ts";
import { isArchiveKey, isBareKey } from "../model/archive-key.ts";
import type { Crawl } from "../model/crawl.ts";
import type { JobOf, Turn, Verdict } from "../model/job.ts";
import { revisionOf } from "../storage/fingerprint.ts";
import type { ObjectState } from "../storage/object-store.ts";
import { admit } from "./admit.ts";
import { commit, indexHolds, withdraw } from "./commit.ts";
import type { Cursor } from "./cursor.ts";
import { revisitJobsFor } from "./dependents.ts";
import { whereabouts } from "./duplicates.ts";
import { refile } from "./refile.ts";
import { removeCrawl, staysRemoved } from "./removal.ts";
import { runPhases } from "./run-phases.ts";

/** A file that does not end as it should is taken for a copy under way until it has lain still this long. */
export const COPY_PATIENCE_MS = 120_000;

/** Makes catalog and index agree with what is at the key now, whatever event led here. */
export async function ingest(carrel: Carrel, job: JobOf<"ingest">, turn: Turn): Promise<Verdict> {
  if (!isArchiveKey(job.key)) return "done";
  const { archive, catalog, index } = carrel;
  const [object, known] = await Promise.all([archive.head(job.key), catalog.crawlAt(job.key)]);
  const curation = known && (await catalog.curation());
  const removal = known && curation?.removals.get(known.id);
  if (removal && !known.removed) {
    // Its own job may be far behind in the queue, or lost.
    const { by, reason } = removal;
    await removeCrawl(carrel, { kind: "remove", key: job.key, crawl: known.id, by, reason });
    return "more";
  }
  if (curation && !known.removed && filedUnder(curation, known) !== known.collection) {
    await refile(carrel, known, filedUnder(curation, known));
    return { ...job, whole: true };
  }
  const revive = removal && job.revive && job.revive <= removal.number ? undefined : job.revive;
  if (await staysRemoved(carrel, { ...job, revive }, known, object)) return "done";
  const indexAgrees = known && (await indexHolds(carrel, known));
  if (!object) {
    if (!known || (known.status === "missing" && indexAgrees)) return "done";
    await withdraw(carrel, known, { status: "missing" });
    // If it was copied first, its history is to say where to.
    return (await whereabouts(carrel, known)) ? { kind: "hash", key: job.key } : "done";
  }
  const current = indexAgrees && known.revision === revisionOf(object) ? known : undefined;
  if (current && isSettled(current))
    return current.fixity?.result === "MISSING" ? { kind: "hash", key: job.key } : "done";

  const supersedes = known && !known.removed && known.revision !== revisionOf(object);
  let crawl = current;
  try {
    // Before any reading, which a refused write would waste.
    if (!supersedes) await index.disks?.needRoom();
    const cursor =
      crawl?.status === "indexing" ? await loadWork<Cursor>(carrel, crawl, "ingest/cursor") : undefined;
    if (!cursor) {
      // The watcher or the sweep comes back to it.
      if (!job.whole && (await isBeingCopied(carrel, object))) return "done";
      crawl = await admit(carrel, object, known, revive);
    }
    if (!crawl) return "done";
    if (supersedes) await index.disks?.needRoom();
    const finished = await runPhases(carrel, crawl, turn, cursor);
    if (finished) await commit(carrel, crawl, finished);
    return finished ? "done" : "more";
  } catch (error) {
    if (error instanceof ObjectChangedError) return "more";
    if (error instanceof NoRoomError) {
      if (crawl?.status === "indexing") await dropSuperseded(carrel, crawl);
      throw error;
    }
    const passing = !(error instanceof BadInputError);
    if (crawl && (!passing || turn.lastAttempt)) {
      const message = passing
        ? messageOf(error)
        : withPlace(error.reason, { ...error.place, archive: job.key });
      await withdraw(carrel, crawl, { status: "failed", error: { message, passing } });
    }
    if (passing) throw error;
    return "done";
  }
}

/** The wait may be long, and the file may have been replaced for the sake of what it said. */
async function dropSuperseded({ index, queue }: Carrel, crawl: Crawl): Promise<void> {
  await index.dropDocuments(crawl.id, crawl.revision);
  await queue.send(await revisitJobsFor(index, crawl));
}

/** Whether reading the same bytes again would change nothing. */
export function isSettled({ status, error }: Crawl): boolean {
  return status === "indexed" || (status === "failed" && !error?.passing);
}

async function isBeingCopied({ archive }: Carrel, object: ObjectState): Promise<boolean> {
  if (object.writtenAt === undefined || Date.now() - object.writtenAt > COPY_PATIENCE_MS) return false;
  const source = archive.open(object);
  if (isBareKey(object.key)) return !(await endsWhole(source));
  // Some systems make the file first, empty or full of zeros, and fill it after.
  const start = object.size > 0 ? await source.read(0, 2) : Buffer.alloc(0);
  if (!"PK".startsWith(start.toString("latin1")) && start.some(Boolean)) return false;
  try {
    await readDirectory(source);
    return false;
  } catch (error) {
    if (!(error instanceof BadInputError)) throw error;
    return !(error instanceof LimitError);
  }
}
