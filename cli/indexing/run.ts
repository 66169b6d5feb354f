import { setTimeout as sleep } from "node:timers/promises";
import type { OpenCarrel } from "../../shared/app/open.ts";
import { damageOf } from "../../shared/catalog/damage.ts";
import { isAwsHost } from "../../shared/config/back-ends.ts";
import { replayState } from "../../shared/copies/replay-state.ts";
import { needsScreening } from "../../shared/crawls/download-offer.ts";
import { readProgress } from "../../shared/crawls/progress.ts";
import type { Curation } from "../../shared/model/actions.ts";
import type { Crawl } from "../../shared/model/crawl.ts";
import type { Job } from "../../shared/model/job.ts";
import type { LocalQueue } from "../../shared/queue/local-queue.ts";
import type { SqsQueue } from "../../shared/queue/sqs-queue.ts";
import { revisionOf } from "../../shared/storage/fingerprint.ts";
import { Progress } from "../progress.ts";
import { work } from "../worker.ts";

/** As often as jobs report their progress. */
const SHOW_EVERY_MS = 1000;
const LOOK_EVERY_MS = 25;

export interface Run {
  jobs: Job[];
  /** The files that the jobs are to index. */
  keys: string[];
  progress: Progress;
  signal: AbortSignal;
}

export type GivenUp = { job: Job; reason: string }[];

/** Sends jobs and sees them through. Resolves once they are done or given up, or the signal aborts. */
export function runToEnd(carrel: OpenCarrel, run: Run): Promise<GivenUp> {
  return "url" in carrel.queue
    ? waitForWorkers(carrel, carrel.queue, run)
    : runHere(carrel, carrel.queue, run);
}

/** The crawl of the bytes that are at a key now. */
export async function presentCrawl(carrel: OpenCarrel, key: string): Promise<Crawl | undefined> {
  const [object, crawl] = await Promise.all([carrel.archive.head(key), carrel.catalog.crawlAt(key)]);
  // A removed crawl is not read again, so only its tag follows a file that was copied.
  const isKept = crawl?.removed && crawl.source.tag === object?.tag;
  return !object || isKept || crawl?.revision === revisionOf(object) ? crawl : undefined;
}

export function isFinal({ status, sha256 }: Crawl): boolean {
  return status === "failed" || status === "missing" || (status === "indexed" && sha256 !== undefined);
}

async function runHere(carrel: OpenCarrel, queue: LocalQueue, run: Run): Promise<GivenUp> {
  const started = Date.now();
  // Files that a server was already busy with are not waited for. All else may follow from these jobs.
  const others = new Set(isSweep(run) ? [] : await queue.busyKeys());
  for (const key of [null, ...run.keys]) others.delete(key);
  await queue.send(run.jobs);

  const stop = new AbortController();
  const watch = async () => {
    const show = watcher(carrel, run, started);
    let shown = 0;
    while (
      !run.signal.aborted &&
      !stop.signal.aborted &&
      (await queue.busyKeys()).some((key) => !others.has(key))
    ) {
      if (Date.now() - shown >= SHOW_EVERY_MS) {
        // The jobs meet the same faults, and report them.
        await show().catch(() => {});
        shown = Date.now();
      }
      await sleep(LOOK_EVERY_MS);
    }
  };
  const both = [work(carrel, stop.signal), watch()].map((task) => task.finally(() => stop.abort()));
  await Promise.allSettled(both);
  await Promise.all(both);
  const own = new Set(run.keys);
  return (await queue.givenUp(started)).filter(
    ({ job }) => isSweep(run) || ("key" in job && own.has(job.key)),
  );
}

async function waitForWorkers(carrel: OpenCarrel, queue: SqsQueue, run: Run): Promise<GivenUp> {
  // An empty queue is the only sign of a job that was given up, and AWS's counts can be a minute behind.
  const emptyForMs = isAwsHost(queue.url) ? 75_000 : 3000;
  const show = watcher(carrel, run, Date.now());
  await queue.send(run.jobs);
  for (
    let lastBusy = Date.now();
    !run.signal.aborted && Date.now() - lastBusy < emptyForMs;
    await sleep(SHOW_EVERY_MS)
  ) {
    if ((await show()) && !isSweep(run)) break;
    if ((await queue.backlog()) > 0) lastBusy = Date.now();
  }
  return [];
}

function isSweep({ jobs }: Run): boolean {
  return jobs.some(({ kind }) => kind === "sweep");
}

/** Gives a function that shows how far the first unfinished file has come, and says whether all are done. */
function watcher(carrel: OpenCarrel, { jobs, keys, progress }: Run, started: number): () => Promise<boolean> {
  const revived = new Set(jobs.flatMap((job) => (job.kind === "ingest" && job.revive ? job.key : [])));
  // Asking after a streamed file takes a login, which a stack's curator need not have.
  const onlyScreens = jobs.every(({ kind }) => kind === "screen");
  let done = 0;
  const place = () => (keys.length > 1 ? `(${done + 1}/${keys.length}) ` : "");
  return async () => {
    let curation: Curation | undefined;
    for (const key of keys.slice(done)) {
      const known = await carrel.catalog.crawlAt(key).catch(damageOf);
      // No job can mend a damaged record, so it is not waited for.
      if (typeof known === "string") {
        done++;
        continue;
      }
      // Only a final record needs checking against the archive: it may be of the bytes that were there before.
      const crawl = known && isFinal(known) && !onlyScreens ? await presentCrawl(carrel, key) : known;
      const toBeRetried = crawl?.error?.passing && Date.parse(crawl.updated) < started;
      if (!crawl || !isFinal(crawl) || toBeRetried || (crawl.removed && revived.has(key))) {
        const now = crawl && (await readProgress(carrel, crawl));
        const phase = now?.phase ?? (crawl?.status === "indexed" ? "hashing" : (crawl?.status ?? "queued"));
        progress.show(`${place()}${key}, ${phase}`, now?.fraction);
        return false;
      }
      if ((await replayState(carrel, crawl)).state === "preparing") {
        progress.show(`${key}, making an access copy`);
        return false;
      }
      curation ??= await carrel.catalog.curation();
      if (needsScreening(curation, crawl)) {
        progress.show(`${place()}${key}, reading for credentials`);
        return false;
      }
      done++;
    }
    return true;
  };
}

/** As `runToEnd`, for a curator's change, with a progress line of its own. A job that is given up is an error. */
export async function runJobs(
  carrel: OpenCarrel,
  jobs: (Job & { key: string })[],
  signal: AbortSignal,
): Promise<void> {
  const progress = new Progress();
  const [givenUp] = await runToEnd(carrel, {
    jobs,
    keys: jobs.map(({ key }) => key),
    progress,
    signal,
  }).finally(() => progress.stop());
  if (givenUp) throw new Error(`The ${givenUp.job.kind} job was given up: ${givenUp.reason}`);
}
