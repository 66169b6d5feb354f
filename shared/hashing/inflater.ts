import { deserialize, serialize } from "node:v8";
import { constants } from "node:zlib";
import zlib, { type ZStream } from "pako/lib/zlib/inflate.js";
import { BadInputError, LimitError } from "../base/errors.ts";
import { msg } from "../base/messages.ts";
import { inMiB } from "../formats/limits.ts";
import { chunksOf, type RangeSource, sliceSource } from "../formats/range-source.ts";
import type { Member } from "../formats/zip/member.ts";

const RAW_DEFLATE = -15;
const OUTPUT_BYTES = 64 << 10;
/** No size is too much, but web pages do not pack this well. */
const BOMB = { bytes: 16 * 2 ** 30, ratio: 100 };

/** A deflate stream being unpacked. Unlike Node's own, it is plain data, which can be copied and saved. */
export interface Inflater extends ZStream {
  ended?: boolean;
}

/** An inflater as it stood after `packed` bytes. */
export interface Mark {
  packed: number;
  unpacked: number;
  inflater: string;
}

export function newInflater(): Inflater {
  const inflater = { total_in: 0, total_out: 0 };
  zlib.inflateInit2(inflater, RAW_DEFLATE);
  return inflater;
}

/** What the next bytes of the stream unpack to. The caller owns each buffer. */
export function* inflated(inflater: Inflater, input: Buffer): Generator<Buffer> {
  Object.assign(inflater, { input, next_in: 0, avail_in: input.length, avail_out: 0 });
  while (!inflater.ended && inflater.avail_out === 0) {
    const output = Buffer.allocUnsafe(OUTPUT_BYTES);
    Object.assign(inflater, { output, next_out: 0, avail_out: output.length });
    const status = zlib.inflate(inflater, constants.Z_NO_FLUSH);
    yield output.subarray(0, inflater.next_out);
    if (status === constants.Z_DATA_ERROR)
      throw new BadInputError(msg("deflate-damaged", { cause: String(inflater.msg) }));
    if (inflater.total_out > Math.max(BOMB.bytes, BOMB.ratio * inflater.total_in))
      throw new LimitError(msg("deflate-bomb", { limit: inMiB(BOMB.bytes), ratio: BOMB.ratio }));
    inflater.ended = status === constants.Z_STREAM_END;
  }
  Object.assign(inflater, { input: undefined, output: undefined });
}

/** For when the last byte has been given. */
export function checkEnded({ ended, total_in }: Inflater): void {
  if (!ended && total_in > 0) throw new BadInputError(msg("deflate-cut"));
}

/** A deflated member's content from `start`. It goes on from the last of `marks`, and adds one before each read. */
export async function* unpackedFrom(
  file: RangeSource,
  member: Member,
  start: number,
  marks: Mark[],
): AsyncGenerator<Buffer> {
  const from = marks.at(-1);
  const inflater: Inflater = from ? deserialize(Buffer.from(from.inflater, "base64")) : newInflater();
  for await (const chunk of chunksOf(sliceSource(file, member.start, member.size), inflater.total_in)) {
    const { total_in: packed, total_out: unpacked } = inflater;
    marks.push({ packed, unpacked, inflater: serialize(inflater).toString("base64") });
    for (const bytes of inflated(inflater, chunk)) {
      const wanted = Math.min(bytes.length, inflater.total_out - start);
      if (wanted > 0) yield bytes.subarray(-wanted);
    }
    if (inflater.ended) return;
  }
  checkEnded(inflater);
}
