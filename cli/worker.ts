import type { OpenCarrel } from "../shared/app/open.ts";
import { messageOf, NoRoomError } from "../shared/base/errors.ts";
import { JOBS_AT_ONCE, type Job } from "../shared/model/job.ts";
import { replaceOutdatedIndex, setUpIndex } from "../shared/operations/set-up.ts";
import { log } from "./output.ts";

/** While others wait, a long job goes to the back of the queue this often, so that a small file is not held up. */
const TURN_MS = 20_000;

/** Runs the queue's jobs in this process until the signal aborts. */
export async function work(
  carrel: OpenCarrel,
  signal: AbortSignal,
  after?: (job: Job) => Promise<void>,
): Promise<void> {
  // Loaded only now, so that commands that just read start sooner.
  const { runJob } = await import("../shared/app/run-job.ts");
  await replaceOutdatedIndex(carrel);
  return carrel.queue.consume(async (job, lastAttempt) => {
    let end = Number.POSITIVE_INFINITY;
    const timer = setInterval(async () => {
      if ((await carrel.queue.backlog().catch(() => 0)) > JOBS_AT_ONCE) end = 0;
    }, TURN_MS);
    const turn = {
      lastAttempt,
      get deadline() {
        return signal.aborted ? 0 : end;
      },
    };
    try {
      await runJob(carrel, job, turn);
    } catch (error) {
      const fate =
        error instanceof NoRoomError ? "waits" : lastAttempt ? "was given up" : "will be tried again";
      const subject = "key" in job ? `The ${job.kind} job for ${job.key}` : `The ${job.kind}`;
      log(`${subject} ${fate}: ${messageOf(error)}`);
      // The cause may be that the index has been deleted. Any other cause shows again at the next attempt.
      if (!(error instanceof NoRoomError)) await setUpIndex(carrel).catch(() => {});
      throw error;
    } finally {
      clearInterval(timer);
    }
    await after?.(job);
  }, signal);
}
