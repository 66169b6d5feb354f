import { setTimeout as sleep } from "node:timers/promises";
import { isRecent } from "../../shared/base/clock.ts";
import { messageOf } from "../../shared/base/errors.ts";
import type { Carrel } from "../../shared/crawls/carrel.ts";
import { takeTurn } from "../../shared/crawls/jobs/runner.ts";
import { until } from "../../shared/crawls/jobs/turn.ts";
import { auditJob } from "../../shared/fixity/audit-job.ts";
import { DAY_MS } from "../../shared/fixity/schedule.ts";
import { headline, isNews, lastSummary, summaryLines } from "../../shared/fixity/summary.ts";
import type { Summary } from "../../shared/model/audit-summary.ts";
import { log } from "../output.ts";

/** A laptop sleeps through a long timer, so the clock is looked at this often. */
const LOOK_EVERY_MS = 60_000;

/** Until the signal aborts, runs the daily audit. It stays out of the queue, whose few workers are for ingest. */
export async function auditDaily(carrel: Carrel, signal: AbortSignal): Promise<void> {
  const every = Math.min(1, carrel.settings.auditDays) * DAY_MS;
  while (!signal.aborted) {
    try {
      const last = await lastSummary(carrel);
      if (!last || !isRecent(Date.parse(last.at), every))
        await takeTurn({ ...carrel, announce, jobKinds: [auditJob] }, { kind: "audit" }, until(signal));
    } catch (error) {
      log(`The audit will be tried again: ${messageOf(error)}`);
    }
    await sleep(Math.min(every, LOOK_EVERY_MS), undefined, { signal }).catch(() => {});
  }
}

async function announce(summary: Summary): Promise<void> {
  if (isNews(summary)) for (const line of [headline(summary), ...summaryLines(summary)]) log(line);
}
