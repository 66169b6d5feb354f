import { setTimeout as sleep } from "node:timers/promises";
import type { OpenCarrel } from "../shared/app/open.ts";

const POLL_MS = 500;
/** An empty queue is the only sign of a job that was given up, and AWS's counts can be a minute behind. */
const EMPTY_FOR_MS = 75_000;

/** Waits for something that workers elsewhere are to bring about. */
export async function untilDone<Value>(
  { queue }: OpenCarrel,
  signal: AbortSignal,
  look: () => Promise<Value | undefined>,
): Promise<Value> {
  for (let lastBusy = Date.now(); Date.now() - lastBusy < EMPTY_FOR_MS; ) {
    const found = await look();
    if (found) return found;
    if ((await queue.backlog()) > 0) lastBusy = Date.now();
    await sleep(POLL_MS, undefined, { signal });
  }
  throw new Error("The job ended before the work was done. The worker's log says why.");
}
