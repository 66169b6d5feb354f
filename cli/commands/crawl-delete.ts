import type { Command } from "commander";
import type { OpenCarrel } from "../../shared/app/open.ts";
import { askForRemoval } from "../../shared/crawls/removals.ts";
import { closeCollection } from "../../shared/fixity/remove-collection.ts";
import type { Crawl } from "../../shared/model/crawl.ts";
import { crawlJson } from "../../shared/model/crawl-json.ts";
import { isLinkKey } from "../../shared/model/link-key.ts";
import { collectionNamed } from "../collection-name.ts";
import { destroyOriginal } from "../destroy.ts";
import { findCrawl } from "../find-crawl.ts";
import { runToEnd } from "../indexing/run.ts";
import { count } from "../output.ts";
import { Progress } from "../progress.ts";
import { curator, interruption, printResult, withCarrelDespiteOutage } from "../session.ts";
import { nonEmpty, UsageError } from "../usage.ts";
import { untilDone } from "../wait.ts";

interface Options {
  reason?: string;
  destroyOriginal?: boolean;
}

function deleteCommand(parent: Command, description: string): Command {
  return parent
    .command("delete")
    .description(description)
    .option("--reason <text>", "why, for the record", nonEmpty)
    .option("--destroy-original", "also delete the file and all its versions, with your own credentials");
}

export function addCrawlDelete(crawl: Command): void {
  deleteCommand(crawl, "take a crawl out of the holdings, and record that")
    .argument("<id>", "its id, or its key in the archive")
    .action((name: string, options: Options, command: Command) =>
      withCarrelDespiteOutage(command, async (carrel, outage) => {
        const found = await findCrawl(carrel, name);
        const [removed] = (await remove(carrel, [found], options, { id: found.id, outage })) as [Crawl];
        const kept = `Its file is still in ${carrel.archive.location}. It stays out until it changes, or you index it by name.`;
        printResult(command, { ...crawlJson(removed), destroyed: Boolean(options.destroyOriginal) }, () => [
          `${removed.source.key} (${removed.id}) is removed. Its fixity history is kept.`,
          ...(options.destroyOriginal ? ["Its file is destroyed."] : removed.removed?.fileKept ? [kept] : []),
        ]);
      }),
    );
}

export function addCollectionDelete(collection: Command): void {
  deleteCommand(collection, "take a collection and all its crawls out of the holdings")
    .argument("<name>", "its folder or its title", nonEmpty)
    .action((name: string, options: Options, command: Command) =>
      withCarrelDespiteOutage(command, async (carrel, outage) => {
        const { id, exists } = await collectionNamed(carrel, name);
        if (!exists)
          throw new Error(
            `There is no collection "${name}". "carrel collection list" shows those there are.`,
          );
        const held = await closeCollection(carrel, id, curator());
        // Those removed earlier too, or a second run could not finish what a first left.
        const crawls = options.destroyOriginal ? await withFormer(carrel, id, held) : held;
        const removed = await remove(carrel, crawls, options, { id, outage });
        const destroyed = Boolean(options.destroyOriginal);
        printResult(command, { id, crawls: removed.map(crawlJson), destroyed }, () => [
          `${id} is removed, with ${count(removed.length, "crawl")}.`,
          destroyed ? "Their files are destroyed." : `Their files are still in ${carrel.archive.location}.`,
        ]);
      }),
    );
}

async function withFormer({ catalog }: OpenCarrel, collection: string, held: Crawl[]): Promise<Crawl[]> {
  const crawls = [...held];
  for (const crawl of await catalog.crawls({ removed: true })) {
    if (
      crawl.removed &&
      !isLinkKey(crawl.source.key) &&
      crawl.collection === collection &&
      (await catalog.crawlAt(crawl.source.key))?.id === crawl.id
    )
      crawls.push(crawl);
  }
  return crawls;
}

async function remove(
  carrel: OpenCarrel,
  crawls: Crawl[],
  options: Options,
  { id, outage }: { id: string; outage?: string },
): Promise<Crawl[]> {
  const linked = options.destroyOriginal && crawls.find(({ source }) => isLinkKey(source.key));
  if (linked) {
    throw new UsageError(
      `${linked.source.key} is kept on another host, where Carrel cannot destroy it. Delete that crawl without --destroy-original.`,
    );
  }
  const [signal, progress] = [interruption(), new Progress()];
  const jobs = await askForRemoval(carrel.catalog, crawls, curator(), options.reason);
  const unfinished = (cause: string) =>
    new Error(
      `Hidden from readers, but not yet removed: ${cause}. Once that is mended, delete it again by its id: ${id}`,
    );
  if (outage && jobs.length > 0) throw unfinished(outage);
  const keys = jobs.map(({ key }) => key);
  const [givenUp] = await runToEnd(carrel, { jobs, keys, progress, signal }).finally(() => progress.stop());
  if (givenUp) throw unfinished(`the ${givenUp.job.kind} job was given up: ${givenUp.reason}`);
  const removed: Crawl[] = [];
  for (const { id } of crawls) {
    const crawl = await untilDone(carrel, signal, async () => {
      const now = await carrel.catalog.crawl(id);
      return now?.removed && now;
    });
    signal.throwIfAborted();
    if (options.destroyOriginal) await destroyOriginal(carrel, crawl);
    removed.push(crawl);
  }
  return removed;
}
