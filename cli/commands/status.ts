import type { Command } from "commander";
import { DAY_MS } from "../../shared/fixity/schedule.ts";
import { headline, lastSummary, standingOf, summaryLines } from "../../shared/fixity/summary.ts";
import type { OpenCarrel } from "../../shared/open.ts";
import { count, table } from "../output.ts";
import { printResult, withCarrel } from "../session.ts";

type Status = Awaited<ReturnType<typeof statusOf>>;

export function addStatusCommand(program: Command): void {
  program
    .command("status")
    .description("show the backlog, failures, and audits that are failing or overdue")
    .action((_, command: Command) =>
      withCarrel(command, { runsJobs: false }, async (carrel) => {
        const status = await statusOf(carrel);
        printResult(command, status, () => linesOf(status));
        const { failing, overdue } = status.fixity;
        if (status.failures.length + failing.length + overdue.length > 0) process.exitCode = 1;
      }),
    );
}

async function statusOf(carrel: OpenCarrel) {
  const { catalog, queue, settings } = carrel;
  const [crawls, backlog, lastRun] = await Promise.all([
    catalog.crawls(),
    queue.backlog(),
    lastSummary(carrel),
  ]);
  const statuses = { queued: 0, indexing: 0, indexed: 0, failed: 0, missing: 0 };
  for (const { status } of crawls) statuses[status]++;
  return {
    crawls: statuses,
    bytes: crawls.reduce((sum, { status, source }) => sum + (status === "missing" ? 0 : source.size), 0),
    backlog,
    failures: crawls.flatMap(({ id, source, error }) =>
      error ? [{ crawl: id, key: source.key, error: error.message }] : [],
    ),
    // SQS keeps these in the dead-letter queue.
    givenUp: "givenUp" in queue ? await queue.givenUp(Date.now() - DAY_MS) : null,
    fixity: { ...standingOf(crawls, settings), lastRun: lastRun ?? null },
  };
}

function linesOf({ crawls, bytes, backlog, failures, givenUp, fixity }: Status): string[] {
  const { failing, overdue, lastRun } = fixity;
  const held = Object.entries(crawls).flatMap(([status, number]) =>
    number > 0 ? [`${count(number)} ${status}`] : [],
  );
  const problems = [
    ...failures.map(({ crawl, key, error }) => `failed: ${JSON.stringify(key)} (${crawl}): ${error}`),
    ...(givenUp ?? []).map(
      ({ job, reason }) => `given up in the last day: ${JSON.stringify(job)}: ${reason}`,
    ),
    ...summaryLines(fixity),
  ];
  return [
    ...table([
      ["Crawls", held.join(", ") || "none"],
      ["Size", count(bytes, "byte")],
      ["Backlog", count(backlog, "job")],
      ["Fixity", `${count(failing.length)} failing, ${count(overdue.length)} overdue`],
      ["Last scheduled run", lastRun ? `${lastRun.at}. ${headline(lastRun)}` : "never"],
    ]),
    ...(problems.length > 0 ? ["", ...problems] : []),
  ];
}
