import { BadInputError } from "../../errors.ts";
import { ByteReader } from "../byte-reader.ts";
import { GZIP_MAGIC, gzipMember } from "../gzip.ts";
import { LIMITS } from "../limits.ts";
import { type Header, parseHeader } from "./header.ts";

const WARC_MAGIC = Buffer.from("WARC/");
const NEXT_RECORD = Buffer.from("\nWARC/");

export interface Framed<Value> {
  /** Of the record, or of the gzip member that holds it. */
  offset: number;
  /** Set if `offset` and `length` frame this record and no other, so that it can be read alone. */
  length?: number;
  header: Header;
  value: Value;
}

export interface Damage {
  offset: number;
  damage: string;
}

/** Takes as much of a block as it needs. The stream is valid only until it returns. */
export type BlockReader<Value> = (header: Header, block: AsyncIterable<Buffer>) => Promise<Value>;

/**
 * The records of a WARC: plain, gzipped record by record, or gzipped whole, judged by content. Bytes that are
 * no record are reported as damage, and reading goes on at the next gzip member or `WARC/` line.
 */
export async function* readRecords<Value>(
  chunks: AsyncIterable<Buffer>,
  readBlock: BlockReader<Value>,
  start = 0,
): AsyncGenerator<Framed<Value> | Damage> {
  const reader = new ByteReader(chunks, start);
  if (!(await reader.startsWith(GZIP_MAGIC))) return yield* plainRecords(reader, readBlock);
  while (!(await reader.atEnd())) {
    const offset = reader.position;
    try {
      if (!(await reader.startsWith(GZIP_MAGIC))) throw new BadInputError("no gzip member starts here");
      yield* memberRecords(reader, readBlock);
    } catch (error) {
      if (!(error instanceof BadInputError)) throw error;
      yield { offset, damage: error.reason };
      await reader.seek(GZIP_MAGIC);
    }
  }
}

async function* memberRecords<Value>(
  reader: ByteReader,
  readBlock: BlockReader<Value>,
): AsyncGenerator<Framed<Value> | Damage> {
  const offset = reader.position;
  const member = new ByteReader(gzipMember(reader));
  // A record that stray bytes follow is believed only once the member's checksum, or another record, bears it out.
  const doubted: (Framed<Value> | Damage)[] = [];
  for await (const item of plainRecords(member, readBlock)) {
    const alone = "header" in item && item.offset === 0 && (await member.atEnd());
    doubted.push({ ...item, offset, length: alone ? reader.position - offset : undefined });
    if (doubted.length > 2 || ("header" in item && (await member.startsWith(WARC_MAGIC))))
      yield* doubted.splice(0);
  }
  yield* doubted;
}

async function* plainRecords<Value>(
  reader: ByteReader,
  readBlock: BlockReader<Value>,
): AsyncGenerator<Framed<Value> | Damage> {
  await skipLineEnds(reader);
  while (!(await reader.atEnd())) {
    const offset = reader.position;
    const header = await peekHeader(reader);
    const declared = header?.fields.get("content-length") ?? "";
    if (!header || !/^\d{1,15}$/.test(declared)) {
      yield {
        offset,
        damage: header ? "the record has no valid Content-Length" : "no whole WARC header starts here",
      };
      if (await reader.seek(NEXT_RECORD)) reader.advance(1);
      continue;
    }
    reader.advance(header.length);
    const end = reader.position + Number(declared);
    const value = await readBlock(header, reader.stream(Number(declared)));
    await reader.skip(end - reader.position);
    const lacking = end - reader.position;
    await skipLineEnds(reader);
    yield lacking > 0
      ? { offset, damage: `the record ends ${lacking} bytes before its Content-Length` }
      : { offset, length: reader.position - offset, header, value };
  }
}

async function peekHeader(reader: ByteReader): Promise<Header | undefined> {
  if (!(await reader.startsWith(WARC_MAGIC))) return undefined;
  for (let wanted = 1; wanted <= LIMITS.headerBytes; ) {
    const bytes = await reader.peek(wanted);
    const header = parseHeader(bytes);
    if (header || bytes.length < wanted) return header;
    wanted = bytes.length + 1;
  }
  return undefined;
}

/** Two CRLFs should close a record. Tools have written anything from none to three, and bare LFs. */
async function skipLineEnds(reader: ByteReader): Promise<void> {
  for (;;) {
    const bytes = await reader.peek(1);
    const other = bytes.findIndex((byte) => byte !== 0x0d && byte !== 0x0a);
    reader.advance(other < 0 ? bytes.length : other);
    if (other >= 0 || bytes.length === 0) return;
  }
}
