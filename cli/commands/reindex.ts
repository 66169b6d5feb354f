import { type Command, Option } from "commander";
import type { OpenCarrel } from "../../shared/app/open.ts";
import { isIncomplete } from "../../shared/crawls/completeness.ts";
import { discardIndex } from "../../shared/operations/discard.ts";
import { reindexState } from "../../shared/operations/reindex-state.ts";
import { howToMakeRoom } from "../../shared/search/generations.ts";
import { crawlsOrWarn } from "../damaged-records.ts";
import { runToEnd } from "../indexing/run.ts";
import { count, log } from "../output.ts";
import { Progress } from "../progress.ts";
import { interruption, printResult, withCarrel } from "../session.ts";
import { wholeNumber } from "../usage.ts";
import { untilDone } from "../wait.ts";
import { failureLines, failuresOf } from "./status.ts";

const SHOW_EVERY_MS = 2000;

interface Options {
  shards?: number;
  cancel?: boolean;
  discard?: boolean;
}

export function addReindexCommand(program: Command): void {
  program
    .command("reindex")
    .description("build the search index anew beside the live one, and switch to it")
    .option(
      "--shards <n>",
      "OpenSearch shards for pages and for captures (default: as now)",
      wholeNumber(1, 1024),
    )
    .addOption(new Option("--cancel", "end the rebuild, and delete what it has built").conflicts("shards"))
    .addOption(
      new Option("--discard", "delete a broken live index first, and fill an empty one").conflicts("cancel"),
    )
    .action(({ shards, cancel, discard }: Options, command: Command) =>
      // An index that has lost a part cannot be set up.
      withCarrel(command, { runsJobs: !discard }, async (carrel) => {
        if (discard) return discardAndFill(carrel, command, shards);
        if (cancel) return cancelRebuild(carrel, command);
        const signal = interruption();
        const progress = new Progress();
        const before = await reindexState(carrel);
        const obstacle = !before.underWay && (await carrel.index.obstacleToRebuild());
        if (obstacle) throw new Error(`${obstacle}. Nothing was changed. ${howToMakeRoom(carrel.index)}`);
        if (before.underWay)
          log(`Going on with the rebuild that was begun${shards ? ", which keeps its shards" : ""}`);
        const show = async () => {
          // The jobs meet the same faults, and report them.
          const { underWay } = await reindexState(carrel).catch(() => before);
          if (underWay) progress.show("rebuilding the index", underWay.done / (underWay.of || 1));
        };
        const timer = setInterval(show, SHOW_EVERY_MS);
        const jobs = [{ kind: "reindex", shards } as const, { kind: "sweep" } as const];
        const givenUp = await runToEnd(carrel, { jobs, keys: [], progress, signal }).finally(() => {
          clearInterval(timer);
          progress.stop();
        });
        if (signal.aborted)
          return log("Stopped. Searches use the old index. Run the same command again to go on.");
        const { last } = await reindexState(carrel);
        if (!last || last.generation === before.last?.generation) {
          const reason = givenUp[0]?.reason ?? "The worker's log says why";
          throw new Error(
            `The rebuild has stopped, and searches use the old index. Run it again to go on.\n${reason}`,
          );
        }
        printResult(command, last, () => [
          `The new index is live, with ${count(last.crawls, "crawl")}`,
          ...last.carried.map(
            ({ crawl, key, reason }) => `carried over unread: ${key} (${crawl}): ${reason}`,
          ),
        ]);
        if (givenUp.length > 0) process.exitCode = 1;
      }),
    );
}

async function discardAndFill(carrel: OpenCarrel, command: Command, shards?: number): Promise<void> {
  const [signal, progress] = [interruption(), new Progress()];
  // A queue that is down must show before the index is gone.
  await carrel.queue.backlog();
  await discardIndex(carrel, shards);
  log("The old index is deleted. Results are incomplete until every file has been read again.");
  await runToEnd(carrel, { jobs: [{ kind: "sweep" }], keys: [], progress, signal }).finally(() =>
    progress.stop(),
  );
  if (signal.aborted) return log('Stopped. Run "carrel index" to go on.');
  const crawls = await crawlsOrWarn(carrel);
  const indexed = crawls.filter(({ status }) => status === "indexed").length;
  const complete = !(await isIncomplete(carrel));
  const failures = await failuresOf(carrel, crawls);
  const lines = failureLines(failures);
  printResult(command, { crawls: indexed, complete, ...failures }, () => [
    complete
      ? `The new index has ${count(indexed, "crawl")}`
      : 'The new index is incomplete, which "carrel index" mends',
    ...lines,
  ]);
  if (!complete || lines.length > 0) process.exitCode = 1;
}

async function cancelRebuild(carrel: OpenCarrel, command: Command): Promise<void> {
  const generation = await carrel.index.nextGeneration();
  if (!generation) return printResult(command, { cancelled: null }, () => ["No rebuild is under way"]);
  const [signal, progress] = [interruption(), new Progress()];
  const isGone = async () => (await carrel.index.nextGeneration()) !== generation;
  const jobs = [{ kind: "reindex", cancel: true } as const];
  await runToEnd(carrel, { jobs, keys: [], progress, signal }).finally(() => progress.stop());
  await untilDone(carrel, signal, isGone);
  signal.throwIfAborted();
  printResult(command, { cancelled: generation }, () => [
    "The rebuild is cancelled. Searches use the old index.",
  ]);
}
