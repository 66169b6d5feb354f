import type { Command } from "commander";
import type { Holdings } from "../../shared/carrel.ts";
import type { Crawl } from "../../shared/catalog/crawl.ts";
import { crawlJson } from "../../shared/catalog/crawl-json.ts";
import { collectionNamed } from "../collection-name.ts";
import { crawlReport } from "../crawl-text.ts";
import { table } from "../output.ts";
import { curator, printResult, withCarrel } from "../session.ts";
import { nonEmpty } from "../usage.ts";

export function addCrawlCommand(program: Command): void {
  const crawl = program.command("crawl").description("list, show and release crawls");

  crawl
    .command("list")
    .description("list every crawl")
    .option("--collection <name>", "only those of one collection", nonEmpty)
    .action(({ collection }: { collection?: string }, command: Command) =>
      withCarrel(command, { runsJobs: false }, async (carrel) => {
        const only = collection && (await collectionNamed(carrel, collection)).id;
        const { holds } = await carrel.catalog.curation();
        const crawls = (await carrel.catalog.crawls())
          .filter((crawl) => !only || crawl.collection === only)
          .sort((a, b) => a.source.key.localeCompare(b.source.key))
          .map((crawl) => ({ ...crawlJson(crawl), heldBy: holds.get(crawl.id) ?? [] }));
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
        const heldBy = (await carrel.catalog.curation()).holds.get(found.id) ?? [];
        printResult(command, { ...crawlJson(found), heldBy }, () => crawlReport(found, heldBy));
      }),
    );

  crawl
    .command("set")
    .description("change a crawl")
    .argument("<id>", "its id, or its key in the archive")
    .requiredOption("--release", "lift the hold that it has from a private collection")
    .action((id: string, _, command: Command) =>
      withCarrel(command, { runsJobs: false }, async (carrel) => {
        const found = await findCrawl(carrel, id);
        const held = (await carrel.catalog.curation()).holds.has(found.id);
        if (held) await carrel.catalog.record({ kind: "release-crawl", crawl: found.id }, curator());
        printResult(command, { ...crawlJson(found), heldBy: [] }, () => [
          `${found.id} ${held ? "is released" : "was not held"}: it has the access of the collection ${found.collection}`,
        ]);
      }),
    );
}

async function findCrawl({ catalog }: Holdings, idOrKey: string): Promise<Crawl> {
  const crawl = (await catalog.crawl(idOrKey)) ?? (await catalog.crawlAt(idOrKey));
  if (!crawl) throw new Error(`There is no crawl ${idOrKey}. "carrel crawl list" shows those there are.`);
  return crawl;
}
