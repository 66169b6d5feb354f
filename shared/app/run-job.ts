import { copyPayload } from "../api/raw/payload-job.ts";
import { SetupError } from "../base/errors.ts";
import { copyCrawl } from "../copies/copy-job.ts";
import { sweepCopies } from "../copies/sweep-copies.ts";
import type { Carrel } from "../crawls/carrel.ts";
import { screenCrawl } from "../downloads/screen-job.ts";
import { auditAsked, auditDue } from "../fixity/audit-job.ts";
import { hashCrawl } from "../fixity/hash-job.ts";
import { syncSource } from "../importers/sync.ts";
import { handOver } from "../ingest/admit.ts";
import { ingest } from "../ingest/ingest-job.ts";
import { removeCrawl } from "../ingest/removal.ts";
import { lookForOriginals } from "../ingest/revisits-job.ts";
import type { Job, Turn, Verdict } from "../model/job.ts";
import { adopt } from "../operations/adopt.ts";
import { attempt, retryCrawl } from "../operations/attempts.ts";
import { backUp, backupIsDue } from "../operations/backup.ts";
import { forgetCrawl } from "../operations/forget.ts";
import { rebuild } from "../operations/rebuild.ts";
import { reindex } from "../operations/reindex.ts";
import { sweep } from "../operations/sweep.ts";
import { locateLink } from "../remote/shared-urls.ts";
import { writingToBoth } from "../search/generations.ts";
import { makeThumbnail } from "../thumbnails/thumbnail-job.ts";

/** Lambda's own loop detection is off, as it would stop a long job at its 16th turn. This stands in for it. */
export const MAX_HOPS = 10_000;

/** Runs one turn of a job, and queues its continuation if it has more to do. */
export async function runJob(carrel: Carrel, job: Job, turn: Turn): Promise<void> {
  const hop = job.hop ?? 0;
  if (hop > MAX_HOPS)
    throw new Error(`The job has not ended after ${MAX_HOPS} turns: ${JSON.stringify(job)}`);
  // A worker outlives the check at its start, and would take every file for new, with none of its rules.
  if (!(await carrel.catalog.installation()))
    throw new SetupError(
      `The catalog at ${carrel.catalog.store.location} is empty. Run "carrel catalog restore"`,
    );
  const own = { ...carrel, index: writingToBoth(carrel.index) };
  const verdict = await attempt(own, job, turn, () => takeTurn(own, job, turn));
  if (verdict !== "done")
    await carrel.queue.send([{ ...(verdict === "more" ? job : verdict), hop: hop + 1 }]);
}

async function takeTurn(carrel: Carrel, job: Job, turn: Turn): Promise<Verdict> {
  switch (job.kind) {
    case "ingest":
      return ingest(carrel, job, turn);
    case "hand-over":
      await handOver(carrel, job);
      return "done";
    case "forget":
      return forgetCrawl(carrel, job);
    case "revisits":
      return lookForOriginals(carrel, job, turn);
    case "thumbnail":
      return makeThumbnail(carrel, job);
    case "copy":
      return copyCrawl(carrel, job, turn);
    case "screen":
      return screenCrawl(carrel, job, turn);
    case "payload":
      return copyPayload(carrel, job, turn);
    case "hash":
      return hashCrawl(carrel, job, turn);
    case "remove":
      return removeCrawl(carrel, job);
    case "audit":
      return auditDue(carrel, job, turn);
    case "verify":
      return auditAsked(carrel, job, turn);
    case "sync":
      return syncSource(carrel, job, turn);
    case "locate":
      return locateLink(carrel, job);
    case "retry":
      return retryCrawl(carrel, job);
    case "adopt":
      return adopt(carrel, job);
    case "reindex":
      return reindex(carrel, job);
    case "rebuild":
      return rebuild(carrel, job, turn);
    case "backup":
      if (await backupIsDue(carrel)) await backUp(carrel);
      return "done";
    case "sweep": {
      const verdict = await sweep(carrel, job, turn);
      if (verdict === "done") await sweepCopies(carrel);
      return verdict;
    }
  }
}
