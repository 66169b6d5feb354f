import { BadInputError, LimitError } from "../../base/errors.ts";
import { msg } from "../../base/messages.ts";
import { ByteReader } from "../byte-reader.ts";
import { inflate } from "../gzip.ts";
import { inMiB, LIMITS } from "../limits.ts";
import { chunksOf, type RangeSource, sliceSource } from "../range-source.ts";

export const LOCAL_HEADER = Buffer.from("PK\x03\x04", "latin1");
export const LOCAL_HEADER_BYTES = 30;
export const STORED = 0;
export const DEFLATED = 8;

/** A ZIP entry. Its name is only ever compared and shown, never used as a path. */
export interface Entry {
  name: string;
  /** Where its local header starts. */
  offset: number;
  /** Its size in the ZIP, compressed or not. */
  size: number;
  method: number;
  encrypted: boolean;
  /** The CRC-32 of its content, if a directory gave it. */
  crc?: number;
}

/** An entry whose data has been found. */
export interface Member extends Entry {
  start: number;
}

/** The local header must be read, as its extra field may differ in length from the directory's. */
export async function locate(zip: RangeSource, entry: Entry): Promise<Member> {
  const place = { member: entry.name };
  if (entry.encrypted) throw new BadInputError(msg("member-encrypted"), place);
  if (entry.method !== STORED && entry.method !== DEFLATED) {
    throw new BadInputError(msg("member-method", { method: entry.method }), place);
  }
  const header = await sliceSource(zip, entry.offset, LOCAL_HEADER_BYTES).read(0, LOCAL_HEADER_BYTES);
  if (header.length < LOCAL_HEADER_BYTES || !header.subarray(0, 4).equals(LOCAL_HEADER)) {
    throw new BadInputError(msg("member-misplaced", { offset: entry.offset }), place);
  }
  return {
    ...entry,
    start: entry.offset + LOCAL_HEADER_BYTES + header.readUInt16LE(26) + header.readUInt16LE(28),
  };
}

/** A member's content. Only a stored one can be read from a `start` other than 0. */
export function contentOf(
  zip: RangeSource,
  member: Member,
  { start = 0, chunkSize }: { start?: number; chunkSize?: number } = {},
): AsyncIterable<Buffer> {
  const chunks = chunksOf(sliceSource(zip, member.start, member.size), start, chunkSize);
  return member.method === STORED || member.size === 0 ? chunks : inflate(new ByteReader(chunks));
}

/** As `contentOf`, for what must be read in one go. The limit bounds that work, also for a ZIP bomb. */
export async function* boundedContent(zip: RangeSource, member: Member): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of contentOf(zip, member)) {
    size += chunk.length;
    if (size > LIMITS.unpackedBytes)
      throw new LimitError(msg("member-unpacks-too-large", { limit: inMiB(LIMITS.unpackedBytes) }));
    yield chunk;
  }
}

/** A file that is in no ZIP, as the only member of itself. */
export function wholeFile(size: number, name = ""): Member {
  return { name, offset: 0, start: 0, size, method: STORED, encrypted: false };
}
