import { type Command, Option } from "commander";
import type { Holdings } from "../../shared/carrel.ts";
import type { CollectionFields } from "../../shared/catalog/actions.ts";
import { collectionNamed } from "../collection-name.ts";
import { log, table } from "../output.ts";
import { curator, printResult, withCarrel } from "../session.ts";
import { nonEmpty, UsageError } from "../usage.ts";

export function addCollectionCommand(program: Command): void {
  const collection = program.command("collection").description("list, describe and publish collections");

  collection
    .command("list")
    .description("list every collection")
    .action((_, command: Command) =>
      withCarrel(command, { runsJobs: false }, async (carrel) => {
        const all = await collections(carrel);
        printResult(command, all, () => (all.length > 0 ? tableOf(all) : ["No collections"]));
      }),
    );

  collection
    .command("set")
    .description("set a collection's access, title or description")
    .argument("<name>", "its folder or its title", nonEmpty)
    .addOption(new Option("--access <access>", "who may read it").choices(["public", "private"]))
    .option("--title <text>", "its name in the portal", nonEmpty)
    .option("--description <text>", "what it holds")
    .action((name: string, given: CollectionFields, command: Command) => {
      if (Object.keys(given).length === 0) throw new UsageError("Give --access, --title or --description");
      return withCarrel(command, { runsJobs: false }, async (carrel) => {
        const { id, exists, title } = await collectionNamed(carrel, name);
        await carrel.catalog.record(
          { kind: "set-collection", collection: id, fields: { title, ...given } },
          curator(),
        );
        if (!exists)
          log(`There was no collection "${name}". It is new, and its files go in the folder ${id}/`);
        const changed = (await collections(carrel)).filter((each) => each.id === id);
        printResult(command, changed[0], () => tableOf(changed));
      });
    });
}

/** From the catalog alone, so that access can be seen and changed while the index is being rebuilt. */
async function collections({ catalog }: Holdings) {
  const [{ collections: described }, crawls] = await Promise.all([catalog.curation(), catalog.crawls()]);
  const ids = new Set([...described.keys(), ...crawls.map(({ collection }) => collection)]);
  return [...ids].sort().map((id) => {
    const { title = id, description, access = "unpublished" } = described.get(id) ?? {};
    const own = crawls.filter(({ collection }) => collection === id);
    const sum = (field: "pages" | "captures") => own.reduce((total, crawl) => total + crawl[field], 0);
    return {
      id,
      title,
      description: description || null,
      access,
      crawls: own.length,
      pages: sum("pages"),
      captures: sum("captures"),
    };
  });
}

function tableOf(all: Awaited<ReturnType<typeof collections>>): string[] {
  const rows = all.map(({ id, access, crawls, pages, title }) => [id, access, crawls, pages, title]);
  return table([["ID", "ACCESS", "CRAWLS", "PAGES", "TITLE"], ...rows]);
}
