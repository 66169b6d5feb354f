import { promisify } from "node:util";
import { type Gunzip, gunzip } from "node:zlib";
import type { ByteReader } from "./byte-reader.ts";
import { GZIP_MAGIC } from "./gzip.ts";

const RUN_BYTES = 1 << 20;
const RUNS_AHEAD = 3;
const MEMBER_BYTES = 4 << 20;
const gunzipAll = promisify(gunzip);

/** A member's packed `length` and unpacked `size`, if its bytes are what they seem. */
interface Guess {
  start: number;
  length: number;
  size: number;
}

interface Run {
  end: number;
  /** By their start. Empty if a guess was wrong or a member is damaged. */
  members: Promise<Map<number, { length: number; bytes: Buffer }>>;
}

/** Unpacks runs of small gzip members on zlib's own threads, while the caller works on earlier ones. */
export class GzipAhead {
  readonly #runs: Run[] = [];
  #planned = 0;

  constructor(private readonly reader: ByteReader) {}

  /** Consumes the member at the reader's position and gives its checked bytes, or leaves it to the caller. */
  async take(): Promise<Buffer | undefined> {
    const buffered = await this.reader.peek(1);
    const { position } = this.reader;
    while (this.#runs[0] && this.#runs[0].end <= position) this.#runs.shift();
    this.#planned = Math.max(this.#planned, position);
    while (this.#runs.length < RUNS_AHEAD && this.#planned < position + buffered.length)
      this.#plan(buffered.subarray(this.#planned - position));
    const member = (await this.#runs[0]?.members)?.get(position);
    if (member) this.reader.advance(member.length);
    return member?.bytes;
  }

  /** A member ends with its unpacked size, just before the next one starts. */
  #plan(bytes: Buffer): void {
    const base = this.#planned;
    const guesses: Guess[] = [];
    let [end, total] = [0, 0];
    while (total < RUN_BYTES) {
      const next = nextMember(bytes, end);
      const size = next < bytes.length && next >= 4 ? bytes.readUInt32LE(next - 4) : 0;
      const isLikely = size > 0 && size <= MEMBER_BYTES;
      // After an unlikely size, the magic number may be part of a payload.
      this.#planned = base + (isLikely ? next : nextMember(bytes, next));
      if (!isLikely) break;
      guesses.push({ start: base + end, length: next - end, size });
      [end, total] = [next, total + size];
    }
    if (total > 0)
      this.#runs.push({ end: base + end, members: unpacked(bytes.subarray(0, end), guesses, total) });
  }
}

function nextMember(bytes: Buffer, after: number): number {
  const found = bytes.indexOf(GZIP_MAGIC, after + 1);
  return found < 0 ? bytes.length : found;
}

/**
 * zlib checks every member's checksum and size. Each true boundary was guessed, and a false one adds to `total`,
 * so if the whole run unpacks to just that, all guesses were right.
 */
async function unpacked(run: Buffer, guesses: Guess[], total: number): Run["members"] {
  const members: Awaited<Run["members"]> = new Map();
  const options = { info: true, chunkSize: total + 1024, maxOutputLength: total };
  // Node's types do not know what `info` gives.
  const result = (await gunzipAll(run, options).catch(() => {})) as
    | { buffer: Buffer; engine: Gunzip }
    | undefined;
  if (result?.buffer.length !== total || result.engine.bytesWritten !== run.length) return members;
  let at = 0;
  for (const { start, length, size } of guesses) {
    members.set(start, { length, bytes: result.buffer.subarray(at, at + size) });
    at += size;
  }
  return members;
}
