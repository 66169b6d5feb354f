import { createHash } from "node:crypto";
import type { Carrel } from "../carrel.ts";
import type { Crawl } from "../catalog/crawl.ts";
import { ObjectChangedError } from "../errors.ts";
import { chunksOf } from "../formats/range-source.ts";
import { indexHolds, save } from "../ingest/commit.ts";
import type { JobOf, Turn, Verdict } from "../jobs/job.ts";
import { loadWork, progressReporter, saveWork, workFolder } from "../jobs/progress.ts";

/** A slow reading speed, in bytes a millisecond, by which to judge whether a file fits in one turn. */
const SLOW_READ = 20_000;
const CHUNK_BYTES = 8 << 20;

interface Saved {
  offset: number;
  state: string;
}

/** Records the SHA-256 of the crawl's present revision. */
export async function hashCrawl(carrel: Carrel, job: JobOf<"hash">, turn: Turn): Promise<Verdict> {
  const crawl = await carrel.catalog.crawlAt(job.key);
  // An ingest that is under way queues this job again when it ends.
  if (crawl?.status !== "indexed" && crawl?.status !== "failed") return "done";
  // Saving the record into an index that has lost the crawl's pages would hide that loss from the sweep.
  if (!(await indexHolds(carrel, crawl))) return { kind: "ingest", key: job.key };
  if (crawl.sha256) return "done";
  try {
    const sha256 = await hashUntil(carrel, crawl, turn, !job.hop);
    if (!sha256) return "more";
    await save(carrel, { ...crawl, sha256 });
    await carrel.derived.deleteAll(workFolder(crawl));
  } catch (error) {
    if (!(error instanceof ObjectChangedError)) throw error;
    return { kind: "ingest", key: job.key };
  }
  return "done";
}

/** Node's own hash is seven times quicker, but only hash-wasm's state can be carried to the next turn. */
async function hashUntil(
  carrel: Carrel,
  crawl: Crawl,
  turn: Turn,
  first: boolean,
): Promise<string | undefined> {
  const source = carrel.archive.open(crawl.source);
  const saved = await loadWork<Saved>(carrel, crawl, "hash");
  const fits = first && !saved && Date.now() + source.size / SLOW_READ < turn.deadline;
  const resumable = fits ? undefined : await (await import("hash-wasm")).createSHA256();
  if (saved) resumable?.load(Buffer.from(saved.state, "base64"));
  const hash = resumable ?? createHash("sha256");
  const report = progressReporter(carrel, crawl);
  let offset = saved?.offset ?? 0;
  for await (const chunk of chunksOf(source, offset, CHUNK_BYTES)) {
    hash.update(chunk);
    offset += chunk.length;
    await report({ phase: "hashing", fraction: offset / source.size });
    if (Date.now() < turn.deadline || offset === source.size) continue;
    if (resumable)
      await saveWork(carrel, crawl, "hash", {
        offset,
        state: Buffer.from(resumable.save()).toString("base64"),
      });
    return undefined;
  }
  return resumable ? resumable.digest("hex") : (hash as ReturnType<typeof createHash>).digest("hex");
}
