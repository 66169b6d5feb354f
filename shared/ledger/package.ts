import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";
import { BadInputError, LimitError } from "../base/errors.ts";
import { english } from "../base/messages.ts";
import { inMiB, LIMITS } from "../formats/limits.ts";
import { type RangeSource, sliceSource } from "../formats/range-source.ts";
import { layoutOf } from "../formats/wacz/layout.ts";
import { readDirectory } from "../formats/zip/directory.ts";
import { contentOf, LOCAL_HEADER, locate, type Member, STORED } from "../formats/zip/member.ts";
import { type Salvage, salvageEntries } from "../formats/zip/salvage.ts";
import { blankEntry, type Draft, type Span } from "./entry.ts";
import { type Code, finding } from "./findings.ts";
import { Scratch } from "./scratch.ts";
import { draftsOf } from "./warc.ts";

/** A WARC, or the part of a package that a finding is about. It is complete once its last draft has been given. */
export interface Part {
  /** Member names, from the outermost ZIP inwards. */
  path: string[];
  span?: Span;
  digest?: string;
  memberEnds: Map<number, number>;
  /** Where a WARC can be read again. */
  source?: { zip: RangeSource; member: Member };
}

type Drafts = AsyncGenerator<[Part, Draft]>;

/** The same bytes twice: `content` is only read forwards, and `lookup` takes the jumps to a ZIP's directory. */
interface Bytes {
  lookup: RangeSource;
  content: RangeSource;
  /** Takes the temporary files that may be read again. The caller closes them. */
  kept: Scratch[];
}

/** The drafts of a WARC, ARC or WACZ, whichever its bytes show it to be. */
export async function* fileDrafts(file: Bytes): Drafts {
  const { size } = file.lookup;
  if (size >= 4 && (await file.lookup.read(0, 2)).equals(LOCAL_HEADER.subarray(0, 2)))
    return yield* zipDrafts(file, []);
  const whole: Member = { name: "", offset: 0, start: 0, size, method: STORED, encrypted: false };
  const source = { zip: file.lookup, member: whole };
  yield* warcDrafts(contentOf(file.content, whole), { path: [], memberEnds: new Map(), source });
}

async function* warcDrafts(chunks: AsyncIterable<Buffer>, part: Part): Drafts {
  let isEmpty = true;
  let last: Draft | undefined;
  for await (const draft of draftsOf(chunks, part.memberEnds)) {
    isEmpty &&= draft.entry.kind === "gap";
    if (last) yield [part, last];
    last = draft;
  }
  last ??= { entry: blankEntry("gap", { layer: "unpacked-file", start: 0, end: 0 }) };
  if (isEmpty) last.entry.findings.push(finding("no-records", "No WARC or ARC record can be read here", 0));
  yield [part, last];
}

async function* zipDrafts(zip: Bytes, path: string[]): Drafts {
  const { lookup } = zip;
  const walk: Salvage = { entries: [], offset: 0, searched: 0 };
  try {
    walk.entries = await readDirectory(lookup);
  } catch (error) {
    const reason = reasonOf(error);
    if (!(error instanceof LimitError)) for await (const _ of salvageEntries(lookup, walk));
    yield gap(
      path,
      "zip-damaged",
      `The ZIP may be incomplete: ${reason}`,
      Math.min(walk.offset, lookup.size),
    );
  }
  const { warcs, packages } = layoutOf(walk.entries);
  const inner = new Set(packages);
  const entries = [...new Set([...warcs, ...packages])].sort((a, b) => a.offset - b.offset);
  if (entries.length === 0) yield gap(path, "no-records", "The ZIP holds no WARC", 0);
  for (const entry of entries) {
    const within = [...path, entry.name];
    try {
      const member = await locate(lookup, entry);
      yield* inner.has(entry) ? innerDrafts(zip, member, within) : memberDrafts(zip, member, within);
      if (member.start + member.size > lookup.size)
        throw new BadInputError("it runs past the end of the ZIP");
    } catch (error) {
      yield gap(within, "zip-damaged", `The member cannot be read in full: ${reasonOf(error)}`, entry.offset);
    }
  }
}

async function* memberDrafts(zip: Bytes, member: Member, path: string[]): Drafts {
  const span: Span = { layer: "zip", start: member.start, end: member.start + member.size };
  const source = { zip: zip.lookup, member };
  const part: Part = { path, span, memberEnds: new Map(), source };
  const hash = createHash("sha256");
  let crc = 0;
  let fault: unknown;
  // The ZIP's fault is held back, so that it is not taken for the WARC's and the records before it are kept.
  async function* content() {
    try {
      for await (const chunk of contentOf(zip.content, member)) {
        hash.update(chunk);
        crc = crc32(chunk, crc);
        yield chunk;
      }
      part.digest = `sha256:${hash.digest("hex")}`;
    } catch (error) {
      fault = error;
    }
  }
  yield* warcDrafts(content(), part);
  if (fault) throw fault;
  const wasReadThrough = part.digest && span.end <= zip.lookup.size;
  if (wasReadThrough && member.crc !== undefined && member.crc !== crc)
    yield gap(
      path,
      "zip-damaged",
      "The member fails the CRC-32 that the ZIP directory gives it",
      member.offset,
    );
}

async function* innerDrafts(zip: Bytes, member: Member, path: string[]): Drafts {
  if (path.length > LIMITS.nesting) throw new LimitError(`WACZs are nested more than ${LIMITS.nesting} deep`);
  const slice = (source: RangeSource) => sliceSource(source, member.start, member.size);
  if (member.method === STORED)
    return yield* zipDrafts({ ...zip, lookup: slice(zip.lookup), content: slice(zip.content) }, path);
  // A ZIP is read from its end, which a deflate stream does not allow.
  const unpacked = await Scratch.open();
  let hasSegment = false;
  try {
    for await (const chunk of contentOf(zip.content, member)) {
      await unpacked.append(chunk);
      if (unpacked.size > LIMITS.deflatedPackageBytes)
        throw new LimitError(`it unpacks to more than ${inMiB(LIMITS.deflatedPackageBytes)}`);
    }
    for await (const found of zipDrafts({ ...zip, lookup: unpacked, content: unpacked }, path)) {
      hasSegment ||= found[1].entry.segment !== null;
      yield found;
    }
  } finally {
    if (hasSegment) zip.kept.push(unpacked);
    else await unpacked.close();
  }
}

function gap(path: string[], code: Code, message: string, offset: number): [Part, Draft] {
  const entry = blankEntry("gap", { layer: "zip", start: offset, end: offset }, [
    finding(code, message, offset, "zip"),
  ]);
  return [{ path, memberEnds: new Map() }, { entry }];
}

/** A failure of the disk or the network is no evidence about the archive. */
function reasonOf(error: unknown): string {
  if (error instanceof BadInputError) return english(error.reason);
  throw error;
}
