import type { Command } from "commander";
import { offerOf } from "../../shared/crawls/download-offer.ts";
import { crawlJson } from "../../shared/model/crawl-json.ts";
import { holdersOf } from "../../shared/model/visibility.ts";
import { collectionNamed } from "../collection-name.ts";
import { crawlReport } from "../crawl-text.ts";
import { crawlsOrWarn } from "../damaged-records.ts";
import { findCrawl } from "../find-crawl.ts";
import { table } from "../output.ts";
import { printResult, withCarrel } from "../session.ts";
import { nonEmpty } from "../usage.ts";
import { addCrawlDelete } from "./crawl-delete.ts";
import { addCrawlSetCommand } from "./crawl-set.ts";

export function addCrawlCommand(program: Command): void {
  const crawl = program.command("crawl").description("list, show and change crawls");

  crawl
    .command("list")
    .description("list every crawl")
    .option("--collection <name>", "only those of one collection", nonEmpty)
    .action(({ collection }: { collection?: string }, command: Command) =>
      withCarrel(command, { runsJobs: false }, async (carrel) => {
        const only = collection && (await collectionNamed(carrel, collection)).id;
        const curation = await carrel.catalog.curation();
        const crawls = (await crawlsOrWarn(carrel))
          .filter((crawl) => !only || crawl.collection === only)
          .sort((a, b) => a.source.key.localeCompare(b.source.key))
          .map((crawl) => ({ ...crawlJson(crawl), heldBy: holdersOf(curation, crawl.id) }));
        const rows = crawls.map(({ id, status, heldBy, pages, captures, warnings, key }) => [
          id,
          heldBy.length > 0 ? `${status}, held` : status,
          pages,
          captures,
          warnings.length,
          key,
        ]);
        printResult(command, crawls, () =>
          rows.length > 0
            ? table([["ID", "STATUS", "PAGES", "CAPTURES", "WARNINGS", "KEY"], ...rows])
            : ["No crawls"],
        );
      }),
    );

  crawl
    .command("show")
    .description("show a crawl's provenance, receipt and warnings")
    .argument("<id>", "its id, or its key in the archive")
    .action((id: string, _, command: Command) =>
      withCarrel(command, { runsJobs: false }, async (carrel) => {
        const found = await findCrawl(carrel, id);
        const curation = await carrel.catalog.curation();
        const heldBy = holdersOf(curation, found.id);
        const note = curation.crawls.get(found.id)?.note || null;
        const download = offerOf(curation, found);
        printResult(command, { ...crawlJson(found), heldBy, note, download }, () => [
          ...crawlReport(found, curation),
          ...(note ? ["", "Note", ...note.split("\n").map((line) => `  ${line}`)] : []),
        ]);
      }),
    );

  addCrawlSetCommand(crawl);
  addCrawlDelete(crawl);
}
