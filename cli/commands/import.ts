import type { Command } from "commander";
import pMap, { pMapSkip } from "p-map";
import { OutOfTime } from "../../shared/base/errors.ts";
import { msg } from "../../shared/base/messages.ts";
import { ARCHIVE_IT_HOST, BROWSERTRIX_HOST, sourceSchema } from "../../shared/config/sources.ts";
import type { Parts } from "../../shared/crawls/carrel.ts";
import { JobTurn, until } from "../../shared/crawls/jobs/turn.ts";
import { runJson, runLines } from "../../shared/importers/runs.ts";
import { statedSha256 } from "../../shared/remote/link.ts";
import { crawlSummary } from "../crawl-text.ts";
import { isFinal } from "../indexing/run.ts";
import { collectionNamed } from "../names.ts";
import { count, log } from "../output.ts";
import { interruption, openInstallation, printResult } from "../session.ts";
import { nonEmpty, UsageError, wholeNumber } from "../usage.ts";
import { giveTitle, indexKeys } from "./index.ts";

interface Options {
  into?: string;
  dryRun?: boolean;
  force?: boolean;
}

export function addImportCommand(program: Command): void {
  const parent = program.command("import").description("copy crawls from another service, and index them");
  const importer = (name: string, description: string, host: string) =>
    parent
      .command(name)
      .description(description)
      .option("--host <url>", "the service's address", host)
      .option("--crawl <id>", "only this crawl", nonEmpty)
      .option("--into <name>", "the collection to put them in", nonEmpty)
      .option("--limit <n>", "take at most this many new crawls", wholeNumber(1))
      .option("--dry-run", "say what would be taken, and take nothing")
      .option("--force", "take again what was removed or lost here; never overwrites")
      .action(importFrom);

  importer(
    "browsertrix",
    "take finished, reviewed crawls; needs BROWSERTRIX_USER and BROWSERTRIX_PASSWORD, or BROWSERTRIX_TOKEN",
    BROWSERTRIX_HOST,
  )
    .option("--org <org>", "the organisation's id, slug or name", nonEmpty)
    .option("--collection <collection>", "only this collection: its id, slug or name", nonEmpty)
    .option("--public", "read public collections, with no login")
    .option("--include-unreviewed", "also take crawls that have no review score")
    .option(
      "--min-review <score>",
      "the lowest score to take, from 1 (bad) to 5 (excellent)",
      wholeNumber(1, 5),
    )
    .option("--stream", "index the files where they are, and keep no copy");
  importer(
    "archive-it",
    "take finished crawls; needs ARCHIVE_IT_USER and ARCHIVE_IT_PASSWORD",
    ARCHIVE_IT_HOST,
  )
    .option("--collection <id>", "only this collection", wholeNumber(1))
    .option("--after <date>", "only crawls that began at or after this date")
    .option("--before <date>", "only crawls that began before this date")
    .option("--download-hosts <urls...>", "the other hosts that are sent the login");
}

async function importFrom({ into, dryRun, force, ...options }: Options, command: Command): Promise<void> {
  const parsed = sourceSchema.safeParse({ kind: command.name(), ...options });
  if (!parsed.success) {
    const flag = (field: unknown) => String(field).replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    throw new UsageError(
      parsed.error.issues.map(({ path, message }) => `--${flag(path[0])}: ${message}`).join("\n"),
    );
  }
  const carrel = await openInstallation({ runsJobs: !dryRun });
  const { freshSync, sync } = await import("../../shared/importers/sync.ts");
  const signal = interruption();
  const collection = into ? await collectionNamed(carrel, into) : undefined;
  const source = { ...parsed.data, into: collection?.id };
  const syncing = freshSync(source);
  const turn = new JobTurn(carrel.derived, until(signal));
  const stored = new Set<string>();
  const onCopy = (name: string) => log(`Taking ${name}`);
  const onWait = () => log(`Waiting for another sync from ${source.host} to end`);
  const onPresent = (key: string) => stored.add(key);
  await sync(carrel, source, syncing, turn, { dryRun, force, onWait, onCopy, onPresent }).catch((error) => {
    if (!(error instanceof OutOfTime)) throw error;
  });
  const { run } = syncing;
  const keys = dryRun
    ? []
    : [...(await unindexed(carrel, stored, force)), ...run.added.map(({ key }) => key)];
  const inputs = keys.map((key) => ({ key, path: key, unnamed: !force }));
  if (collection && inputs.length > 0) await giveTitle(carrel, collection);
  const crawls = dryRun || signal.aborted ? [] : await indexKeys(carrel, inputs);
  if (signal.aborted) return log("Stopped. Run the same command again to go on.");
  // A linked file is not hashed until it is indexed, so only now can its stated hash be checked.
  for (const { key, crawl } of dryRun ? [] : run.added.filter(({ linked }) => linked)) {
    const found = (await carrel.catalog.crawlAt(key))?.sha256;
    const stated = await statedSha256(carrel.catalog, key);
    if (!found || found === stated) continue;
    run.failures.push({ crawl, error: msg("linked-not-as-stated", { key, found, stated: String(stated) }) });
  }
  printResult({ ...runJson(run), crawls }, [
    ...(dryRun ? run.added.map(({ key, size }) => `${key}: ${count(size, "byte")}`) : []),
    ...crawls.flatMap(crawlSummary),
    ...runLines(runJson(run), dryRun ? "would be added" : "added"),
  ]);
  if (run.failures.length > 0 || crawls.some(({ error }) => error)) process.exitCode = 1;
}

/** A run that was stopped has left files that are copied, and not yet indexed. */
async function unindexed(
  { archive, catalog }: Parts<"archive" | "catalog">,
  keys: Set<string>,
  revive = false,
) {
  const waiting = async (key: string) => {
    const crawl = await catalog.crawlAt(key);
    const settled = crawl && (crawl.removed ? !revive : isFinal(crawl));
    return !settled && (await archive.head(key)) ? key : pMapSkip;
  };
  return pMap(keys, waiting, { concurrency: 16 });
}
