import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../shared/base/errors.ts";
import { syncJobsOf } from "../../shared/config/sources.ts";
import type { Carrel } from "../../shared/crawls/carrel.ts";
import { log } from "../output.ts";

const SYNC_EVERY_MS = 6 * 3_600_000;

/** Starts each source in carrel.json now, and again as often as a stack does. */
export async function syncRegularly({ queue, settings }: Carrel, signal: AbortSignal): Promise<void> {
  const jobs = syncJobsOf(settings);
  while (jobs.length > 0 && !signal.aborted) {
    await queue.send(jobs).catch((error) => log(`Cannot start a sync: ${messageOf(error)}`));
    await sleep(SYNC_EVERY_MS, undefined, { signal }).catch(() => {});
  }
}
