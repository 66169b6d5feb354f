import { OutOfTime } from "../base/errors.ts";
import type { Parts } from "../crawls/carrel.ts";
import { type JobKind, ofKind } from "../crawls/jobs/kind.ts";
import type { AuditSummary } from "../model/audit-summary.ts";
import { advance, isOver, newRun, type Run, runWorkspace } from "./run.ts";
import { dueToday } from "./schedule.ts";
import { fixityProblemsOf, saveSummary, uncataloguedKeys } from "./summary.ts";

declare module "../model/job.ts" {
  interface JobKinds {
    audit: object;
  }
}

/** The daily audit. It reads one file at a time. */
export const auditJob: JobKind<"audit"> = {
  kind: "audit",
  schema: ofKind({}),
  async steps(carrel, { hop }, turn) {
    const workspace = runWorkspace("scheduled");
    const begun = await turn.load<Run>(workspace);
    // Another day's job has taken up this run and ended it.
    if (hop && !begun) return "done";
    const due = async () => dueToday((await carrel.catalog.readableCrawls()).crawls, carrel.settings);
    const run = turn.keep(workspace, begun ?? newRun(await due(), { by: "schedule" }));
    await advance(carrel, run, turn);
    if (!isOver(run)) throw new OutOfTime();
    // Saved now, so that a failure to send the summary does not have every file read again.
    await turn.save();
    const summary = await summarise(carrel, run);
    await saveSummary(carrel, summary);
    await carrel.announce?.(summary);
    return "done";
  },
};

async function summarise(
  carrel: Parts<"archive" | "catalog" | "derived" | "settings">,
  { outcomes }: Run,
): Promise<AuditSummary> {
  const results: AuditSummary["results"] = {};
  for (const { fixity } of outcomes) results[fixity.result] = (results[fixity.result] ?? 0) + 1;
  // The jobs that copy these into the crawls' records may not have run yet.
  const fresh = new Map(outcomes.map(({ crawl, fixity }) => [crawl, fixity]));
  const { crawls: recorded, damaged } = await carrel.catalog.readableCrawls();
  const crawls = recorded.map((crawl) => {
    const fixity = fresh.get(crawl.id);
    return fixity && (fixity.checked ?? "") >= (crawl.fixity?.checked ?? "") ? { ...crawl, fixity } : crawl;
  });
  const standing = await fixityProblemsOf(carrel, { crawls, damaged });
  // An archive that cannot be listed must not keep the summary from going out.
  const uncatalogued = await uncataloguedKeys(carrel, crawls).catch(() => {
    standing.failing.push({ crawl: "all", key: carrel.archive.location, problem: "cannot be listed" });
    return [];
  });
  return { at: new Date().toISOString(), results, ...standing, uncatalogued };
}
