import { ByteReader } from "../byte-reader.ts";
import { chunksOf, type RangeSource, sliceSource } from "../range-source.ts";
import { nameOf } from "./directory.ts";
import { type Entry, LOCAL_HEADER, LOCAL_HEADER_BYTES } from "./member.ts";

const DESCRIPTOR = Buffer.from("PK\x07\x08", "latin1");
const HAS_DESCRIPTOR = 8;
const ZIP64_SIZE = 0xffffffff;
/** How far the search for a data descriptor goes between chances to stop. */
const SEARCH_STEP = 64 << 20;

/** How far a walk has come. It is plain JSON, so a later run can take it up. */
export interface Salvage {
  entries: Entry[];
  /** Of the next local header. */
  offset: number;
  /** How far the search for that entry's end has come. */
  searched: number;
}

/**
 * Finds the entries of a ZIP that has lost its directory by walking the local headers, adding them to `walk`.
 * The last may be cut short. Yields wherever it can be stopped.
 */
export async function* salvageEntries(zip: RangeSource, walk: Salvage): AsyncGenerator<void> {
  const read = (offset: number, length: number) => sliceSource(zip, offset, length).read(0, length);
  for (;;) {
    const header = await read(walk.offset, LOCAL_HEADER_BYTES);
    if (header.length < LOCAL_HEADER_BYTES || !header.subarray(0, 4).equals(LOCAL_HEADER)) return;
    const nameLength = header.readUInt16LE(26);
    const rest = await read(walk.offset + LOCAL_HEADER_BYTES, nameLength + header.readUInt16LE(28));
    const start = walk.offset + LOCAL_HEADER_BYTES + rest.length;
    const flags = header.readUInt16LE(6);
    const { size, next } =
      flags & HAS_DESCRIPTOR
        ? yield* findDescriptor(zip, start, walk)
        : declaredSize(header, rest.subarray(nameLength), start);
    const name = nameOf(rest.subarray(0, nameLength), []);
    if (!name.endsWith("/") && start < zip.size) {
      const method = header.readUInt16LE(8);
      const encrypted = Boolean(flags & 1);
      const present = Math.min(size, zip.size - start);
      walk.entries.push({ name, offset: walk.offset, size: present, method, encrypted });
    }
    walk.offset = next;
    yield;
  }
}

function declaredSize(header: Buffer, extra: Buffer, start: number) {
  let size = header.readUInt32LE(18);
  for (let at = 0; size === ZIP64_SIZE && at + 20 <= extra.length; at += 4 + extra.readUInt16LE(at + 2)) {
    if (extra.readUInt16LE(at) === 1) size = Number(extra.readBigUInt64LE(at + 12));
  }
  return { size, next: start + size };
}

/** A descriptor is told from look-alikes in the data by the size that it states. */
async function* findDescriptor(zip: RangeSource, start: number, walk: Salvage) {
  const from = Math.max(start, walk.searched);
  const reader = new ByteReader(chunksOf(zip, from), from);
  while (!(await reader.atEnd())) {
    if (await reader.seek(DESCRIPTOR, reader.position + SEARCH_STEP)) {
      const bytes = await reader.peek(28);
      const size = reader.position - start;
      if (bytes.length >= 16 && bytes.readUInt32LE(8) === size % 2 ** 32) {
        const zip64 = bytes.toString("latin1", 16, 18) !== "PK";
        return { size, next: reader.position + (zip64 ? 24 : 16) };
      }
      reader.advance(1);
    }
    walk.searched = reader.position;
    yield;
  }
  return { size: zip.size - start, next: zip.size };
}
