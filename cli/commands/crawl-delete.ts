import type { Command } from "commander";
import { crawlJson } from "../../shared/catalog/crawl-json.ts";
import { findCrawl } from "../find-crawl.ts";
import { runToEnd } from "../indexing/run.ts";
import { Progress } from "../progress.ts";
import { curator, interruption, printResult, withCarrel } from "../session.ts";
import { nonEmpty } from "../usage.ts";
import { untilDone } from "../wait.ts";

export function addCrawlDelete(crawl: Command): void {
  crawl
    .command("delete")
    .description("take a crawl out of the holdings, and record that; its file is not touched")
    .argument("<id>", "its id, or its key in the archive")
    .option("--reason <text>", "why, for the record", nonEmpty)
    .action((name: string, { reason }: { reason?: string }, command: Command) =>
      withCarrel(command, { runsJobs: true }, async (carrel) => {
        const { id, source } = await findCrawl(carrel, name);
        const [signal, progress] = [interruption(), new Progress()];
        const jobs = [{ kind: "remove" as const, key: source.key, crawl: id, by: curator(), reason }];
        const [givenUp] = await runToEnd(carrel, { jobs, keys: [source.key], progress, signal }).finally(() =>
          progress.stop(),
        );
        if (givenUp) throw new Error(`The ${givenUp.job.kind} job was given up: ${givenUp.reason}`);
        const removed = await untilDone(carrel, signal, async () => {
          const now = await carrel.catalog.crawl(id);
          return now?.removed && now;
        });
        const kept = `Its file is still in ${carrel.archive.location}, as Carrel never deletes an original. It stays out until it changes, or you index it by name.`;
        printResult(command, crawlJson(removed), () => [
          `${removed.source.key} (${id}) is removed. Its fixity history is kept.`,
          ...(removed.removed?.fileKept ? [kept] : []),
        ]);
      }),
    );
}
