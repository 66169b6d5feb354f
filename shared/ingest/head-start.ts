import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { Piscina } from "piscina";
import { builtFile } from "../base/assets.ts";
import type { Parts } from "../crawls/carrel.ts";
import { type Clock, type HashTask, pauseIfLate, type Sums } from "../hashing/sums.ts";
import type { Crawl } from "../model/crawl.ts";
import { isOnDisk } from "../model/link-key.ts";
import { leavingACore } from "./threads.ts";

/** A smaller file is hashed in less time than a thread takes to start. */
export const HEAD_START_BYTES = 32 << 20;
const LOOK_EVERY_MS = 200;

let thread: Piscina<HashTask, Sums> | undefined;
const begun = new LRUCache<string, { sums: Promise<Sums | undefined>; fraction: Float32Array }>({
  max: 10_000,
});

const nameOf = ({ id, revision }: Crawl) => `${id} ${revision}`;

/** Begins a baseline's hashing beside the ingest, which leaves a core idle at times. Only for files on this machine. */
export function giveHeadStart({ archive }: Parts<"archive">, crawl: Crawl): void {
  const object = crawl.source;
  if (!isOnDisk(archive, object.key) || object.size < HEAD_START_BYTES) return;
  if (crawl.sha256 || begun.has(nameOf(crawl))) return;
  thread ??= new Piscina({ filename: builtFile("hash-thread.js"), minThreads: 0, maxThreads: 1 });
  const fraction = new Float32Array(new SharedArrayBuffer(4));
  // After a fault the hash job reads the file itself, and reports what it meets.
  const sums = leavingACore(thread.run({ folder: archive.location, object, fraction })).catch(
    () => undefined,
  );
  begun.set(nameOf(crawl), { sums, fraction });
}

/** Waits for the sums that this process has begun for the crawl's revision, if any. Throws OutOfTime. */
export async function takeHeadStart(crawl: Crawl, clock: Clock): Promise<Sums | undefined> {
  const start = begun.get(nameOf(crawl));
  if (!start) return undefined;
  while ((await Promise.race([start.sums, sleep(LOOK_EVERY_MS, "waiting")])) === "waiting") {
    pauseIfLate(clock);
    await clock.onProgress?.(start.fraction[0] ?? 0);
  }
  begun.delete(nameOf(crawl));
  return start.sums;
}
