import { BadInputError, faultOf } from "../../base/errors.ts";
import { type Message, msg } from "../../base/messages.ts";
import { ByteReader } from "../byte-reader.ts";
import { GZIP_MAGIC, gzipMember } from "../gzip.ts";
import { GzipAhead } from "../gzip-ahead.ts";
import { LIMITS } from "../limits.ts";
import { peekArcHeader } from "./arc.ts";
import { type Header, parseHeader } from "./header.ts";

const WARC_MAGIC = Buffer.from("WARC/");
const NEXT_RECORD = Buffer.from("\nWARC/");
const LINE_END = Buffer.from("\n");
const CLOSING_KEPT = 8;
/** Twice as far as deflate can reach back for the bytes that it repeats. */
const FAULT_AHEAD = 1 << 16;

/** Takes as much of a block as it needs. The stream is valid only until it returns. */
export type BlockReader<Value> = (header: Header, block: AsyncIterable<Buffer>) => Promise<Value>;

interface Extent {
  /** The file offset of the gzip member that holds it. `start` and `end` then count its unpacked bytes. */
  member?: number;
  start: number;
  end: number;
  /** What comes after it, within the plain file or the gzip member. */
  next: "record" | "end" | "stray";
  /** On the first piece of a gzip member that a record follows, if the member fails soon after. */
  nearsFault?: boolean;
}

export interface RecordPiece<Value> extends Extent {
  kind: "record";
  header: Header;
  rawHeader: Buffer;
  value: Value;
  /** Where the block's bytes end: `lacking` bytes before its Content-Length says. */
  blockEnd: number;
  lacking: number;
  /** The first few of the line ends that follow the block. */
  closing: string;
}

export interface StrayPiece extends Extent {
  kind: "stray";
  cause: "line-ends" | "no-header" | "open-header" | "no-length";
  /** Of a record that has no valid Content-Length. */
  header?: Header;
  rawHeader?: Buffer;
}

/** Follows all that a gzip member held. Offsets are the file's. */
export interface MemberPiece {
  kind: "member";
  start: number;
  end: number;
  /** With a fault, `end` is where the next member seems to start. */
  fault?: Message;
}

export type Piece<Value> = RecordPiece<Value> | StrayPiece | MemberPiece;

/**
 * Accounts for every byte of a WARC or ARC: plain, gzipped record by record, or gzipped whole, judged by content.
 * After stray bytes it goes on at the next gzip member or, if it may `hunt`, at a line that looks like a header.
 */
export async function* framePieces<Value>(
  chunks: AsyncIterable<Buffer>,
  readBlock: BlockReader<Value>,
  { start = 0, hunt }: { start?: number; hunt: boolean },
): AsyncGenerator<Piece<Value>> {
  const reader = new ByteReader(chunks, start);
  if (!(await reader.startsWith(GZIP_MAGIC))) return yield* plainPieces(reader, readBlock, hunt);
  const ahead = new GzipAhead(reader);
  while (!(await reader.atEnd())) {
    const member: MemberPiece = { kind: "member", start: reader.position, end: 0 };
    const content = new ByteReader((await ahead.take()) ?? unpack(reader, member));
    yield* plainPieces(content, readBlock, hunt, member);
    if (member.fault) await reader.seek(GZIP_MAGIC);
    member.end = reader.position;
    yield member;
  }
}

/** A fault ends the bytes, so that what came before it can still be described. */
async function* unpack(reader: ByteReader, member: MemberPiece): AsyncGenerator<Buffer> {
  try {
    if (!(await reader.startsWith(GZIP_MAGIC))) throw new BadInputError(msg("no-gzip-member"));
    yield* gzipMember(reader);
  } catch (error) {
    member.fault = faultOf(error);
  }
}

async function* plainPieces<Value>(
  reader: ByteReader,
  readBlock: BlockReader<Value>,
  hunt: boolean,
  within?: MemberPiece,
): AsyncGenerator<RecordPiece<Value> | StrayPiece> {
  const first = reader.position;
  const hasLineEnds = await readLineEnds(reader);
  const isArc = !(await reader.startsWith(WARC_MAGIC)) && Boolean(await peekArcHeader(reader));
  const peekHeader = isArc ? peekArcHeader : peekWarcHeader;
  const opens = async () => (isArc ? Boolean(await peekArcHeader(reader)) : reader.startsWith(WARC_MAGIC));
  let looksAhead = false;
  const spanFrom = async (start: number): Promise<Extent> => {
    const next = (await reader.atEnd()) ? "end" : (await opens()) ? "record" : "stray";
    const span: Extent = { member: within?.start, start, end: reader.position, next };
    if (next !== "record" || !looksAhead) return span;
    looksAhead = false;
    const { length } = await reader.peek(FAULT_AHEAD);
    return { ...span, nearsFault: length < FAULT_AHEAD && Boolean(within?.fault) };
  };
  if (hasLineEnds) yield { kind: "stray", ...(await spanFrom(first)), cause: "line-ends" };
  looksAhead = within !== undefined;
  while (!(await reader.atEnd())) {
    const start = reader.position;
    const header = await peekHeader(reader);
    const declared = header?.fields.get("content-length") ?? "";
    if (!header || !/^\d{1,15}$/.test(declared)) {
      const cause = header ? "no-length" : (await opens()) ? "open-header" : "no-header";
      const rawHeader = header && (await reader.peek(1)).subarray(0, header.length);
      if (!hunt) await reader.skip();
      while (await reader.seek(isArc ? LINE_END : NEXT_RECORD)) {
        reader.advance(1);
        if (await opens()) break;
      }
      yield { kind: "stray", ...(await spanFrom(start)), cause, header, rawHeader };
      continue;
    }
    const rawHeader = reader.advance(header.length);
    const declaredEnd = reader.position + Number(declared);
    const value = await readBlock(header, reader.stream(Number(declared)));
    if (reader.position < declaredEnd) await reader.skip(declaredEnd - reader.position);
    const blockEnd = reader.position;
    const lacking = declaredEnd - blockEnd;
    const closing = await readLineEnds(reader);
    yield {
      kind: "record",
      ...(await spanFrom(start)),
      header,
      rawHeader,
      value,
      blockEnd,
      lacking,
      closing,
    };
  }
}

async function peekWarcHeader(reader: ByteReader): Promise<Header | undefined> {
  if (!(await reader.startsWith(WARC_MAGIC))) return undefined;
  for (let wanted = 1; wanted <= LIMITS.headerBytes; ) {
    const bytes = await reader.peek(wanted);
    // A header ends before the next one starts, so no stretch of bytes is searched twice.
    const next = bytes.subarray(0, LIMITS.headerBytes).indexOf(NEXT_RECORD);
    const header = parseHeader(next < 0 ? bytes : bytes.subarray(0, next + 1));
    if (header || next >= 0 || bytes.length < wanted) return header;
    wanted = bytes.length + 1;
  }
  return undefined;
}

/** Two CRLFs should close a record. Tools have written anything from none to three, and bare LFs. */
async function readLineEnds(reader: ByteReader): Promise<string> {
  for (let kept = ""; ; ) {
    const bytes = await reader.peek(1);
    const other = bytes.findIndex((byte) => byte !== 0x0d && byte !== 0x0a);
    kept += reader
      .advance(other < 0 ? bytes.length : other)
      .toString("latin1", 0, CLOSING_KEPT - kept.length);
    if (other >= 0 || bytes.length === 0) return kept;
  }
}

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
  damage: Message;
}

/**
 * Every whole record that can be found in a WARC or ARC. Bytes that are no record are reported as damage.
 * Each is given before the next block is read, unless its member fails within `FAULT_AHEAD` bytes.
 */
export async function* readRecords<Value>(
  chunks: AsyncIterable<Buffer>,
  readBlock: BlockReader<Value>,
  start = 0,
): AsyncGenerator<Framed<Value> | Damage> {
  // What a gzip member holds is believed only once its checksum, or the start of another record, bears it out.
  const doubted: (Framed<Value> | Damage)[] = [];
  let alone: Framed<Value> | undefined;
  // Damaged deflate data repeats earlier bytes, which may look like a header. Only another id shows a second record.
  let onlyId: string | undefined;
  for await (const piece of framePieces(chunks, readBlock, { start, hunt: true })) {
    if (piece.kind === "member") {
      if (alone) alone.length = piece.end - piece.start;
      const items = doubted.splice(0);
      yield* piece.fault ? [{ offset: piece.start, damage: piece.fault }] : items;
      alone = onlyId = undefined;
      continue;
    }
    if (piece.kind === "stray" && piece.cause === "line-ends") continue;
    const item = itemOf(piece);
    const { member, next } = piece;
    if ("header" in item && member !== undefined && piece.start === 0 && next === "end") alone = item;
    if (onlyId && (idOf(piece) ?? onlyId) !== onlyId) {
      onlyId = undefined;
      yield* doubted.splice(0);
    }
    doubted.push(item);
    if (piece.nearsFault) onlyId = idOf(doubted[0]);
    if (member === undefined || (next === "record" && !onlyId)) yield* doubted.splice(0);
  }
}

function idOf(item?: { header?: Header; offset?: number }): string | undefined {
  return item?.header?.fields.get("warc-record-id");
}

function itemOf<Value>(piece: RecordPiece<Value> | StrayPiece): Framed<Value> | Damage {
  const offset = piece.member ?? piece.start;
  if (piece.kind === "stray")
    return { offset, damage: msg(piece.header ? "record-no-length" : "record-no-header") };
  if (piece.lacking > 0) return { offset, damage: msg("record-lacks-bytes", { bytes: piece.lacking }) };
  const length = piece.member === undefined ? piece.end - piece.start : undefined;
  return { offset, length, header: piece.header, value: piece.value };
}
