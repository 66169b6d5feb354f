import { createHash } from "node:crypto";
import { faultOf, OutOfTime } from "../base/errors.ts";
import type { Message } from "../base/messages.ts";
import { chunksOf, type RangeSource, sliceSource } from "../formats/range-source.ts";
import type { Algorithm } from "../formats/warc/digest.ts";
import { boundedContent, type Member } from "../formats/zip/member.ts";
import type { Turn } from "../model/job.ts";
import type { StoredObject } from "../model/stored-object.ts";
import { type Hasher, type HashMethod, openHasher } from "./hasher.ts";

/** A slow reading speed, in bytes a millisecond, by which to judge whether a file fits in one turn. */
const SLOW_READ = 40_000;
const CHUNK_BYTES = 8 << 20;
/** A bucket needs long reads, but from a disk short ones are quicker, as they are hashed while still in the cache. */
const DISK_CHUNK_BYTES = 2 << 20;
const READS_AHEAD = 4;

/** A run of a file's bytes, and how to hash it. */
export interface HashRange extends HashMethod {
  start: number;
  size: number;
}

/** Digests of one file, and the pass that is under way. It is plain JSON, so a later turn can take it up. */
export interface Sums {
  done: Record<string, string>;
  /** Why a member could not be unpacked. */
  faults?: Record<string, Message>;
  pass?: { offset: number; states: Record<string, string> };
  /** A pass with Node's own hashes ran out of time and was lost, so the next must be portable. */
  slow?: boolean;
}

export interface Clock extends Turn {
  onProgress?(fraction: number): unknown;
}

export interface Hashing {
  file: RangeSource;
  sums: Sums;
  clock: Clock;
}

export interface HashedFile extends RangeSource {
  onDisk?: boolean;
}

export function pauseIfLate({ deadline }: Turn): void {
  if (Date.now() >= deadline) throw new OutOfTime();
}

export function fitsIn({ deadline }: Turn, bytes: number): boolean {
  return Date.now() + bytes / SLOW_READ < deadline;
}

function nameOfRange({ start, size, algorithm = "sha256", form }: HashRange): string {
  return `${start}+${size} ${algorithm}${form ? ` ${form}` : ""}`;
}

/** In hex. Absent for a range that reaches past the end of the file. */
export function sumOf(sums: Sums, range: HashRange): string | undefined {
  return sums.done[nameOfRange(range)];
}

/** Adds to `sums` the ranges that it lacks, however they overlap, in one pass. */
export async function hashRanges(
  file: HashedFile,
  ranges: HashRange[],
  sums: Sums,
  clock: Clock,
): Promise<void> {
  const lacking = ranges.filter((range) => !sumOf(sums, range) && range.start + range.size <= file.size);
  const waiting = [...new Map(lacking.map((range) => [nameOfRange(range), range])).values()];
  waiting.sort((a, b) => b.start - a.start);
  const end = waiting.reduce((most, { start, size }) => Math.max(most, start + size), 0);
  const first = waiting.at(-1);
  if (!first) return;

  const saved = sums.pass;
  let offset = saved?.offset ?? first.start;
  const portable = Boolean(saved || sums.slow) || !fitsIn(clock, end - offset);
  const open = new Map<HashRange, Hasher>();
  const take = async (chunk: Buffer) => {
    const reach = offset + chunk.length;
    for (let range = waiting.at(-1); range && range.start <= reach; range = waiting.at(-1)) {
      open.set(range, await openHasher(range, portable, saved?.states[nameOfRange(range)]));
      waiting.pop();
    }
    for (const [range, hasher] of open) {
      hasher.update(chunk.subarray(Math.max(0, range.start - offset), range.start + range.size - offset));
      if (range.start + range.size > reach) continue;
      sums.done[nameOfRange(range)] = hasher.digest();
      open.delete(range);
    }
    offset = reach;
  };

  // Opens the ranges that an earlier turn began, and settles empty ones.
  await take(Buffer.alloc(0));
  const chunks = file.onDisk
    ? chunksOf(sliceSource(recycling(file), 0, end), offset, DISK_CHUNK_BYTES, READS_AHEAD)
    : chunksOf(sliceSource(file, 0, end), offset, CHUNK_BYTES);
  for await (const chunk of chunks) {
    await take(chunk);
    await clock.onProgress?.(offset / file.size);
    if (offset === end || Date.now() < clock.deadline) continue;
    const states = () => [...open].map(([range, hasher]) => [nameOfRange(range), hasher.save()]);
    if (portable) sums.pass = { offset, states: Object.fromEntries(states()) };
    else sums.slow = true;
    throw new OutOfTime();
  }
  sums.pass = undefined;
}

/** The sum of what a deflated member unpacks to, or why it does not. zlib's state cannot be saved, so it is done in one go. */
export async function hashUnpacked(member: Member, algorithm: Algorithm, { file, sums, clock }: Hashing) {
  const name = `${nameOfRange({ start: member.start, size: member.size, algorithm })} unpacked`;
  if (!sums.done[name] && !sums.faults?.[name]) {
    const hash = createHash(algorithm);
    try {
      for await (const chunk of boundedContent(file, member)) hash.update(chunk);
      sums.done[name] = hash.digest("hex");
    } catch (error) {
      sums.faults = { ...sums.faults, [name]: faultOf(error) };
    }
    pauseIfLate(clock);
  }
  return { sum: sums.done[name], fault: sums.faults?.[name] };
}

/** Reads into a ring of buffers, as making and collecting new ones costs as much as hashing them. */
function recycling(file: RangeSource): RangeSource {
  const ring: Buffer[] = [];
  const read = (offset: number, length: number) => {
    // One buffer is being hashed while the others are filled.
    const oldest = ring.length > READS_AHEAD ? ring.shift() : undefined;
    const spare = oldest && oldest.length >= length ? oldest : Buffer.allocUnsafeSlow(length);
    ring.push(spare);
    return file.read(offset, length, spare);
  };
  return { name: file.name, size: file.size, read };
}

export interface HashTask {
  folder: string;
  object: StoredObject;
  /** Shared with the main thread. Its one number is the part of the file that has been read. */
  fraction: Float32Array;
}
