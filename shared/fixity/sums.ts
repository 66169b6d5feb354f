import { createHash } from "node:crypto";
import type { IHasher } from "hash-wasm";
import { chunksOf, type RangeSource, sliceSource } from "../formats/range-source.ts";
import type { Turn } from "../jobs/job.ts";

/** A slow reading speed, in bytes a millisecond, by which to judge whether a file fits in one turn. */
const SLOW_READ = 40_000;
const CHUNK_BYTES = 8 << 20;
/** A bucket needs long reads, but from a disk short ones are quicker, as they are hashed while still in the cache. */
const DISK_CHUNK_BYTES = 2 << 20;
const READS_AHEAD = 4;
const JS_WACZ_BLOCK = 64 << 10;

const PORTABLE = {
  md5: "createMD5",
  sha1: "createSHA1",
  sha256: "createSHA256",
  sha512: "createSHA512",
} as const;

export type Algorithm = keyof typeof PORTABLE;

/** A run of a file's bytes, and how to hash it. */
export interface Span {
  start: number;
  size: number;
  /** SHA-256 unless given. */
  algorithm?: Algorithm;
  /** Each 64 KiB block is hashed twice, as js-wacz did. Such a span must be asked for alone. */
  doubled?: boolean;
}

/** Digests of one file, and the pass that is under way. It is plain JSON, so a later turn can take it up. */
export interface Sums {
  done: Record<string, string>;
  pass?: { offset: number; states: Record<string, string> };
  /** A native pass ran out of time, and was lost. */
  slow?: boolean;
}

export interface Clock extends Turn {
  onProgress?(fraction: number): unknown;
}

export interface HashedFile extends RangeSource {
  onDisk?: boolean;
}

/** Unwinds a check whose turn is over. Its cursor holds all that it has done. */
export class OutOfTime extends Error {}

export function pauseIfLate({ deadline }: Turn): void {
  if (Date.now() >= deadline) throw new OutOfTime();
}

export function fitsIn({ deadline }: Turn, bytes: number): boolean {
  return Date.now() + bytes / SLOW_READ < deadline;
}

export function isAlgorithm(name: string): name is Algorithm {
  return Object.hasOwn(PORTABLE, name);
}

export function nameOfSpan({ start, size, algorithm = "sha256", doubled }: Span): string {
  return `${start}+${size} ${algorithm}${doubled ? " doubled" : ""}`;
}

/** In hex. Absent for a span that reaches past the end of the file. */
export function sumOf(sums: Sums, span: Span): string | undefined {
  return sums.done[nameOfSpan(span)];
}

/** Adds to `sums` the spans that it lacks, however they overlap, in one pass. */
export async function hashSpans(file: HashedFile, spans: Span[], sums: Sums, clock: Clock): Promise<void> {
  const lacking = spans.filter((span) => !sumOf(sums, span) && span.start + span.size <= file.size);
  const waiting = [...new Map(lacking.map((span) => [nameOfSpan(span), span])).values()];
  waiting.sort((a, b) => b.start - a.start);
  const end = waiting.reduce((most, { start, size }) => Math.max(most, start + size), 0);
  const first = waiting.at(-1);
  if (!first) return;

  const saved = sums.pass;
  let offset = saved?.offset ?? first.start;
  // Node's own hashes are several times quicker, but only hash-wasm's state can be carried to the next turn.
  const portable = saved || sums.slow || !fitsIn(clock, end - offset) ? await import("hash-wasm") : undefined;
  const open = new Map<Span, IHasher | ReturnType<typeof createHash>>();
  const take = async (chunk: Buffer) => {
    const reach = offset + chunk.length;
    for (let span = waiting.at(-1); span && span.start <= reach; span = waiting.at(-1)) {
      const { algorithm = "sha256" } = span;
      const hasher = await portable?.[PORTABLE[algorithm]]();
      const state = saved?.states[nameOfSpan(span)];
      if (state) hasher?.load(Buffer.from(state, "base64"));
      open.set(span, hasher ?? createHash(algorithm));
      waiting.pop();
    }
    for (const [span, hash] of open) {
      const own = chunk.subarray(Math.max(0, span.start - offset), span.start + span.size - offset);
      for (const bytes of span.doubled ? doubledBlocks(own) : [own]) hash.update(bytes);
      if (span.start + span.size > reach) continue;
      sums.done[nameOfSpan(span)] = hash.digest("hex") as string;
      open.delete(span);
    }
    offset = reach;
  };

  // Opens the spans that an earlier turn began, and settles empty ones.
  await take(Buffer.alloc(0));
  const chunks = file.onDisk
    ? chunksOf(sliceSource(recycling(file), 0, end), offset, DISK_CHUNK_BYTES, READS_AHEAD)
    : chunksOf(sliceSource(file, 0, end), offset, CHUNK_BYTES);
  for await (const chunk of chunks) {
    await take(chunk);
    await clock.onProgress?.(offset / file.size);
    if (offset === end || Date.now() < clock.deadline) continue;
    const states = () =>
      [...open].map(([span, hash]) => [
        nameOfSpan(span),
        Buffer.from((hash as IHasher).save()).toString("base64"),
      ]);
    if (portable) sums.pass = { offset, states: Object.fromEntries(states()) };
    else sums.slow = true;
    throw new OutOfTime();
  }
  sums.pass = undefined;
}

/** Reads into a ring of buffers, as making and collecting new ones costs as much as hashing them. */
function recycling(file: RangeSource): RangeSource {
  const ring: Buffer[] = [];
  const read = (offset: number, length: number) => {
    // One is being hashed while the others are filled.
    const oldest = ring.length > READS_AHEAD ? ring.shift() : undefined;
    const spare = oldest && oldest.length >= length ? oldest : Buffer.allocUnsafeSlow(length);
    ring.push(spare);
    return file.read(offset, length, spare);
  };
  return { name: file.name, size: file.size, read };
}

function* doubledBlocks(bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at < bytes.length; at += JS_WACZ_BLOCK) {
    const block = bytes.subarray(at, at + JS_WACZ_BLOCK);
    yield* [block, block];
  }
}
