import type { Carrel } from "../crawls/carrel.ts";
import { save, withdraw } from "../ingest/commit.ts";
import { isSettled } from "../ingest/ingest-job.ts";
import type { Job, JobOf, Turn, Verdict } from "../model/job.ts";
import { readJson } from "../storage/read-json.ts";
import { type Killed, killedFolder } from "./killed.ts";

/** The jobs that the sweep would queue again. */
const SWEPT: Job["kind"][] = ["ingest", "hash", "copy", "thumbnail", "screen"];
const FAILURE = 'The worker died each time that it read this file. "carrel retry" tries again';

/**
 * Takes a turn, such that a file that kills its workers is not read for ever. A worker that dies cannot say so.
 * The last attempt therefore leaves a mark, and takes it away if it lives.
 */
export async function attempt(
  carrel: Carrel,
  job: Job,
  turn: Turn,
  take: () => Promise<Verdict>,
): Promise<Verdict> {
  if (!("key" in job) || !SWEPT.includes(job.kind)) return take();
  const { archive, catalog, derived } = carrel;
  const { kind, key } = job;
  const name = killedFolder(key) + kind;
  const killed = await readJson<Killed>(derived, name);
  if (killed) {
    const isSameFile = killed.tag === (await archive.head(key))?.tag;
    const crawl = kind === "ingest" ? await catalog.crawlAt(key) : undefined;
    // Where no record can tell of it, the mark stays.
    if (isSameFile && !crawl) return "done";
    if (isSameFile && crawl && !crawl.removed && !isSettled(crawl))
      await withdraw(carrel, crawl, { status: "failed", error: { message: FAILURE, passing: false } });
    await derived.deleteAll(name);
  }
  if (!turn.lastAttempt) return take();
  const mark: Killed = { kind, key, tag: (await archive.head(key))?.tag };
  await derived.put(name, JSON.stringify(mark));
  try {
    return await take();
  } finally {
    await derived.deleteAll(name);
  }
}

/** Forgets why a file failed, and has it read again. */
export async function retryCrawl(carrel: Carrel, { key, afresh }: JobOf<"retry">): Promise<Verdict> {
  await carrel.derived.deleteAll(killedFolder(key));
  const crawl = await carrel.catalog.crawlAt(key);
  if (crawl && afresh) await carrel.index.dropCrawl(crawl.id);
  else if (crawl?.status === "failed") await save(carrel, { ...crawl, status: "queued", error: undefined });
  else if (crawl?.status === "indexed")
    await carrel.queue.send(
      (["hash", "copy", "thumbnail", "screen"] as const).map((kind) => ({ kind, key })),
    );
  return { kind: "ingest", key, whole: true };
}
