import type { Carrel } from "../crawls/carrel.ts";
import type { Summary } from "../model/audit-summary.ts";
import type { JobOf, Turn, Verdict } from "../model/job.ts";
import { advance, dropRun, isOver, loadRun, newRun, type Run, saveRun } from "./run.ts";
import { dueToday } from "./schedule.ts";
import { saveSummary, standingOf, uncataloguedKeys } from "./summary.ts";

const SCHEDULED = "scheduled";

/** The daily run. It reads one file at a time in a group of its own, so it never takes more than one worker. */
export async function auditDue(carrel: Carrel, { hop }: JobOf<"audit">, turn: Turn): Promise<Verdict> {
  const begun = await loadRun(carrel, SCHEDULED);
  // Another day's cue has taken up this run and ended it.
  if (hop && !begun) return "done";
  const due = async () => dueToday((await carrel.catalog.readableCrawls()).crawls, carrel.settings);
  const run = begun ?? newRun(await due(), { by: "schedule" });
  await advance(carrel, run, turn);
  // Saved even if it is over, so that a summary which cannot be sent does not have all read again.
  await saveRun(carrel, SCHEDULED, run);
  if (!isOver(run)) return "more";
  const summary = await summarise(carrel, run);
  await saveSummary(carrel, summary);
  await carrel.announce?.(summary);
  await dropRun(carrel, SCHEDULED);
  return "done";
}

/** A run that `carrel verify` has planned, and is waiting for. */
export async function auditAsked(carrel: Carrel, job: JobOf<"verify">, turn: Turn): Promise<Verdict> {
  const run = await loadRun(carrel, job.run);
  if (!run) return "done";
  await advance(carrel, run, turn);
  await (run.unwatched && isOver(run) ? dropRun(carrel, job.run) : saveRun(carrel, job.run, run));
  return isOver(run) ? "done" : "more";
}

async function summarise(carrel: Carrel, { outcomes }: Run): Promise<Summary> {
  const results: Summary["results"] = {};
  for (const { fixity } of outcomes) results[fixity.result] = (results[fixity.result] ?? 0) + 1;
  // The jobs that copy these into the crawls' records may not have run yet.
  const fresh = new Map(outcomes.map(({ crawl, fixity }) => [crawl, fixity]));
  const { crawls: recorded, damaged } = await carrel.catalog.readableCrawls();
  const crawls = recorded.map((crawl) => {
    const fixity = fresh.get(crawl.id);
    return fixity && (fixity.checked ?? "") >= (crawl.fixity?.checked ?? "") ? { ...crawl, fixity } : crawl;
  });
  const standing = await standingOf(carrel, { crawls, damaged });
  // An archive that cannot be listed must not keep the summary from going out.
  const uncatalogued = await uncataloguedKeys(carrel, crawls).catch(() => {
    standing.failing.push({ crawl: "all", key: carrel.archive.location, problem: "cannot be listed" });
    return [];
  });
  return { at: new Date().toISOString(), results, ...standing, uncatalogued };
}
