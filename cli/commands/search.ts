import { type Command, Option } from "commander";
import pMap from "p-map";
import { FACETS, type SearchRequest, type SearchResults } from "../../shared/search/results.ts";
import { searchPages } from "../../shared/search/search-pages.ts";
import { collectionNamed } from "../collection-name.ts";
import { count, log } from "../output.ts";
import { printResult, withCarrel } from "../session.ts";
import { nonEmpty, wholeNumber } from "../usage.ts";

type Filters = NonNullable<SearchRequest["filters"]>;
type Options = Filters & Pick<SearchRequest, "sort"> & { limit: number; offset: number };

export function addSearchCommand(program: Command): void {
  const search = program
    .command("search")
    .description("search the text of pages")
    .argument("<query...>", "words, as in the portal's search box")
    .option("--limit <n>", "how many results to show", wholeNumber(0), 20)
    .option("--offset <n>", "how many results to pass over", wholeNumber(0), 0)
    .addOption(
      new Option("--sort <order>", "the order of results").choices(["relevance", "newest", "oldest"]),
    );
  for (const filter of [...FACETS, "month", "crawl"]) {
    const collect = (value: string, earlier: string[] = []) => [...earlier, nonEmpty(value)];
    search.option(`--${filter} <value>`, `only pages of this ${filter}; may be repeated`, collect);
  }

  search.action((words: string[], { limit, offset, sort, ...filters }: Options, command: Command) =>
    withCarrel(command, { runsJobs: false }, async (carrel) => {
      const { scope } = await carrel.rules.decide("staff");
      filters.collection &&= await pMap(
        filters.collection,
        async (name) => (await collectionNamed(carrel, name)).id,
      );
      const found = await searchPages(carrel.index, scope, {
        q: words.join(" "),
        filters,
        sort,
        limit,
        offset,
      });
      for (const hint of found.hints) log(hint);
      printResult(command, found, () => linesOf(found, offset));
    }),
  );
}

function linesOf({ total, results, more }: SearchResults, offset: number): string[] {
  if (total === 0) return ["No pages match"];
  const hits = results.flatMap(({ title, url, timestamp, collection, crawl, captures, snippet }, i) => [
    `${offset + i + 1}. ${title || url}`,
    `   ${url}`,
    `   ${timestamp}  ${collection}  crawl ${crawl}${captures > 1 ? `  ${count(captures, "capture")}` : ""}`,
    ...(snippet ? [`   ${snippet}`] : []),
    "",
  ]);
  return [
    ...hits,
    `${count(total, "matching capture")}${more ? `. For more, add --offset ${offset + results.length}` : ""}`,
  ];
}
