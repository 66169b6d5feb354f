import type { Command } from "commander";
import pMap from "p-map";
import type { OpenCarrel } from "../../shared/app/open.ts";
import { messageOf } from "../../shared/base/errors.ts";
import { findingsOf, offerOf } from "../../shared/crawls/download-offer.ts";
import { revivalNow } from "../../shared/crawls/removals.ts";
import { collectionOf, isArchiveKey } from "../../shared/model/archive-key.ts";
import { type CrawlJson, crawlJson } from "../../shared/model/crawl-json.ts";
import type { Job } from "../../shared/model/job.ts";
import { holdersOf } from "../../shared/model/visibility.ts";
import { collectionNamed } from "../collection-name.ts";
import { crawlSummary } from "../crawl-text.ts";
import { crawlsOrWarn } from "../damaged-records.ts";
import { warnOfHeldBack } from "../downloads.ts";
import { Depositor } from "../indexing/deposit.ts";
import { findInputs, type Input, openInput, urlOf } from "../indexing/inputs.ts";
import { takeUrl } from "../indexing/remote.ts";
import { type GivenUp, isFinal, presentCrawl, runToEnd } from "../indexing/run.ts";
import { log } from "../output.ts";
import { Progress } from "../progress.ts";
import { curator, interruption, printResult, withCarrel } from "../session.ts";
import { nonEmpty, UsageError } from "../usage.ts";

/** A crawl, or a file that did not become one. `input` is the path that was given. */
export type Entry = { [Field in keyof CrawlJson]: CrawlJson[Field] | null } & { input?: string };

interface Options {
  collection?: string;
  download?: boolean;
}

export function addIndexCommand(program: Command): void {
  program
    .command("index")
    .description(
      "add WACZ, WARC and ARC files to the archive and index them; with none, catch up with the archive",
    )
    .argument("[paths...]", "files, folders to search for them, or URLs")
    .option("--collection <name>", "the collection to put them in", nonEmpty)
    .option("--download", "keep a copy of a file at a URL, where by default it is only linked to")
    .action((paths: string[], { collection, download }: Options, command: Command) => {
      if (download && !paths.some(urlOf)) throw new UsageError("--download needs a URL");
      if (collection && paths.length === 0)
        throw new UsageError("--collection needs files or folders to add");
      return withCarrel(command, { runsJobs: true }, async (carrel) => {
        const signal = interruption();
        const entries = await (paths.length > 0
          ? indexFiles(carrel, paths, collection, signal, download)
          : catchUp(carrel, signal));
        if (signal.aborted) return log("Stopped. Run the same command again to go on.");
        printResult(command, entries, () =>
          entries.length > 0
            ? entries.flatMap(crawlSummary)
            : [`No web archives are in ${carrel.archive.location}`],
        );
        if (entries.some(({ error, status }) => error !== null && status !== "missing")) process.exitCode = 1;
      });
    });
}

export async function indexFiles(
  carrel: OpenCarrel,
  paths: string[],
  name: string | undefined,
  signal: AbortSignal,
  copy?: boolean,
): Promise<Entry[]> {
  // An archive that cannot be reached is one fault, not one for each file.
  await carrel.archive.head("any.wacz");
  const inputs = await findInputs(paths, carrel.archive);
  const outside = inputs.filter(({ key, error }) => !key && !error);
  if (!name && outside[0])
    throw new UsageError(`Say which collection ${outside[0].path} belongs to, with --collection`);
  if (name) await deposit(carrel, inputs, name, signal, copy);
  return indexKeys(carrel, inputs, signal);
}

/** Indexes the inputs that have a key, and waits. */
export async function indexKeys(carrel: OpenCarrel, inputs: Input[], signal: AbortSignal): Promise<Entry[]> {
  const progress = new Progress();
  try {
    const keys = [...new Set(inputs.flatMap(({ key }) => key ?? []))];
    const named = new Set(inputs.flatMap(({ key, unnamed }) => (unnamed ? [] : key)));
    const revive = await revivalNow(carrel.catalog);
    const jobs = keys.flatMap((key): Job[] => [
      { kind: "ingest", key, whole: true, revive: named.has(key) ? revive : undefined },
      { kind: "copy", key },
    ]);
    const givenUp = await runToEnd(carrel, { jobs, keys, progress, signal });
    const entryOf = async ({ path, key, error = "" }: Input) => ({
      ...(key ? await outcome(carrel, key, givenUp) : failure(null, error)),
      input: path,
    });
    return await noteHolds(carrel, await pMap(inputs, entryOf, { concurrency: 16 }));
  } finally {
    progress.stop();
  }
}

/** Gives each input that lies outside the archive a key or an error. */
async function deposit(
  carrel: OpenCarrel,
  inputs: Input[],
  name: string,
  signal: AbortSignal,
  copy?: boolean,
) {
  const { id, title } = await collectionNamed(carrel, name);
  const progress = new Progress();
  const depositor = new Depositor(carrel, id, progress, signal);
  for (const input of inputs) {
    if (signal.aborted) break;
    if (input.key && collectionOf(input.key) !== id) {
      log(`${input.path} is in the archive already, and stays in the collection ${collectionOf(input.key)}`);
    }
    if (input.key || input.error) continue;
    try {
      input.key = input.url
        ? await takeUrl(carrel, input.url, { collection: id, depositor, signal, copy })
        : await depositor.deposit(await openInput(input.path));
    } catch (error) {
      input.error = messageOf(error);
    }
  }
  progress.stop();
  if (inputs.some(({ key }) => key && collectionOf(key) === id)) await giveTitle(carrel, { id, title });
}

/** Copying takes time, in which a curator may have given a title. */
export async function giveTitle(carrel: OpenCarrel, { id, title }: { id: string; title?: string }) {
  if (title && !(await carrel.catalog.curation()).collections.get(id)?.title) {
    await carrel.catalog.record({ kind: "set-collection", collection: id, fields: { title } }, curator());
  }
}

async function catchUp(carrel: OpenCarrel, signal: AbortSignal): Promise<Entry[]> {
  const keys: string[] = [];
  for await (const { key } of carrel.archive.list("")) if (isArchiveKey(key)) keys.push(key);
  const progress = new Progress();
  const givenUp = await runToEnd(carrel, {
    jobs: [{ kind: "sweep" }],
    keys: keys.sort(),
    progress,
    signal,
  }).finally(() => progress.stop());
  const sweep = givenUp.find(({ job }) => job.kind === "sweep");
  if (sweep) throw new Error(`The sweep was given up: ${sweep.reason}`);
  const present = await pMap(keys, (key) => outcome(carrel, key, givenUp, true), { concurrency: 16 });
  const shown = new Set(present.map(({ id }) => id));
  const gone = (await crawlsOrWarn(carrel)).filter(({ id }) => !shown.has(id));
  return [
    ...(await noteHolds(
      carrel,
      present.filter(({ removed }) => !removed),
    )),
    ...gone.map((crawl) => ({ ...crawlJson(crawl), ...faultAt(crawl.source.key, givenUp) })),
  ];
}

/** "Indexed" alone would be taken to mean that readers can see it, and download it where that is allowed. */
async function noteHolds({ catalog }: OpenCarrel, entries: Entry[]): Promise<Entry[]> {
  const curation = await catalog.curation();
  for (const { id, key, removed, screening } of entries) {
    if (!id || removed) continue;
    if (holdersOf(curation, id).length > 0)
      log(`${key} is held, so the public does not see it. To release it: carrel crawl set ${id} --release`);
    const crawl = screening && findingsOf({ screening }) && (await catalog.crawl(id));
    if (crawl && offerOf(curation, crawl) === "held back") warnOfHeldBack(crawl);
  }
  return entries;
}

async function outcome(carrel: OpenCarrel, key: string, givenUp: GivenUp, swept = false): Promise<Entry> {
  const unfinished = "Its job ended before the work was done. The worker's log says why";
  try {
    const crawl = await presentCrawl(carrel, key);
    if (!crawl) {
      // A job passes over a file that is still being copied in, and leaves no record of it.
      const { COPY_PATIENCE_MS } = await import("../../shared/ingest/ingest-job.ts");
      const { writtenAt = 0 } = (await carrel.archive.head(key)) ?? {};
      const waits = swept && Date.now() - writtenAt < COPY_PATIENCE_MS;
      return {
        ...failure(key, unfinished),
        ...(waits && { status: "queued", error: null }),
        ...faultAt(key, givenUp),
      };
    }
    return { ...crawlJson(crawl), ...(!isFinal(crawl) && { error: unfinished }), ...faultAt(key, givenUp) };
  } catch (error) {
    return failure(key, messageOf(error));
  }
}

function faultAt(key: string, givenUp: GivenUp): { error: string } | undefined {
  const fault = givenUp.find(({ job }) => "key" in job && job.key === key);
  return fault && { error: `Its ${fault.job.kind} job was given up: ${fault.reason}` };
}

function failure(key: string | null, error: string): Entry {
  return {
    ...{ id: null, collection: key && collectionOf(key), key, status: "failed", pages: 0, captures: 0 },
    ...{ software: null, created: null, title: null, sha256: null, signature: { kind: null, verdict: null } },
    ...{
      fixity: null,
      removed: null,
      warnings: [],
      error,
      size: null,
      revision: null,
      added: null,
      span: null,
      provenance: null,
      thumbnail: null,
      receipt: null,
      screening: null,
    },
  };
}
