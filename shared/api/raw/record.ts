import { BadInputError } from "../../errors.ts";
import { ByteReader } from "../../formats/byte-reader.ts";
import { gunzipped } from "../../formats/gzip.ts";
import { LIMITS } from "../../formats/limits.ts";
import { asCount } from "../../formats/loose-json.ts";
import { chunksOf, type RangeSource } from "../../formats/range-source.ts";
import { parseHeader } from "../../formats/warc/header.ts";
import { recordOf, type WarcRecord } from "../../formats/warc/record.ts";

/** A record up to this size is one range request. A larger one takes several, which bounds memory. */
const READ_BYTES = 16 << 20;

/** A record whose payload may be larger than memory. */
export interface StreamedRecord extends Omit<WarcRecord, "body"> {
  size: number;
  /** Throws before its last chunk if the record turns out damaged, so that no reader takes it for whole. */
  body: AsyncIterable<Buffer>;
}

export async function streamRecord(source: RangeSource): Promise<StreamedRecord> {
  const reader = new ByteReader(gunzipped(chunksOf(source, 0, READ_BYTES)));
  const start = await reader.peek(LIMITS.headerBytes);
  const header = start.toString("latin1", 0, 5) === "WARC/" ? parseHeader(start) : undefined;
  const length = asCount(header?.fields.get("content-length"));
  if (!header || length === undefined) throw new BadInputError("no WARC record starts where the index says");
  reader.advance(header.length);

  const block = (await reader.peek(LIMITS.headerBytes)).subarray(0, length);
  const record = recordOf(header.fields, block);
  const size = length - reader.advance(block.length - record.body.length).length;
  return { ...record, size, body: payload(reader, size) };
}

async function* payload(reader: ByteReader, size: number): AsyncGenerator<Buffer> {
  const end = reader.position + size;
  let held: Buffer | undefined;
  for await (const chunk of reader.stream(size)) {
    if (held) yield held;
    held = chunk;
  }
  if (reader.position < end) throw new BadInputError("the record ends early");
  // The gzip member's checksum follows the line ends that close the record.
  await reader.peek(64);
  if (held) yield held;
}
