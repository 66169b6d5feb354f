import { createHash } from "node:crypto";
import { crc32 } from "node:zlib";
import { faultOf } from "../base/errors.ts";
import { randomId } from "../base/ids.ts";
import { english, type Message, verbatim } from "../base/messages.ts";
import { type RangeSource, sliceSource } from "../formats/range-source.ts";
import {
  locateAll,
  type Opened,
  walkPackages,
  wholeWalk,
  type ZipPlace,
  type Zips,
} from "../formats/wacz/walk.ts";
import { contentOf, LOCAL_HEADER, type Member, wholeFile } from "../formats/zip/member.ts";
import { type Draft, Entry, type Span } from "./entry.ts";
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
  /** Gathers the temporary files that have been opened, for the caller to close. */
  temporary: Scratch[];
}

/** The drafts of a WARC, ARC or WACZ, whichever its bytes show it to be. */
export async function* fileDrafts(file: Bytes): Drafts {
  const { size } = file.lookup;
  if (size >= 4 && (await file.lookup.read(0, 2)).equals(LOCAL_HEADER.subarray(0, 2)))
    return yield* packageDrafts(file);
  const whole = wholeFile(size);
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
  last ??= { entry: new Entry("gap", { layer: "unpacked-file", start: 0, end: 0 }) };
  if (isEmpty) last.entry.findings.push(finding("no-records", "No WARC or ARC record can be read here", 0));
  yield [part, last];
}

async function* packageDrafts(file: Bytes): Drafts {
  const unpacked = new Map<string | undefined, Scratch>();
  const slice = (source: RangeSource, { workFile, start, size }: ZipPlace) =>
    sliceSource(unpacked.get(workFile) ?? source, start, size);
  const zips: Zips = {
    salvages: true,
    open: async (place) => slice(file.lookup, place),
    async unpack(_, content) {
      const [name, scratch] = [randomId(), await Scratch.open()];
      unpacked.set(name, scratch);
      file.temporary.push(scratch);
      for await (const chunk of content) await scratch.append(chunk);
      return name;
    },
  };
  const pending = wholeWalk(file.lookup.size);
  // The segments of a record are read again once all are known.
  const withSegments = new Set<string | undefined>();
  for await (const found of walkPackages(zips, pending)) {
    if (!found) {
      for (const [name, scratch] of unpacked) {
        if (withSegments.has(name) || pending.some(({ place }) => place.workFile === name)) continue;
        unpacked.delete(name);
        await scratch.close();
      }
    } else if ("refusal" in found) yield unreadable(found.place.path, found.refusal.reason, 0);
    else {
      for await (const draft of zipDrafts(found, slice(file.content, found.place))) {
        if (draft[1].entry.segment) withSegments.add(found.place.workFile);
        yield draft;
      }
    }
  }
}

async function* zipDrafts(
  { place: { path }, zip, layout, inner, salvaged }: Opened,
  forwards: RangeSource,
): Drafts {
  if (salvaged)
    yield gap(path, "zip-damaged", `The ZIP may be incomplete: ${english(salvaged.cause)}`, salvaged.offset);
  const warcs = await locateAll(
    zip,
    layout.warcs.toSorted((a, b) => a.offset - b.offset),
  );
  if (warcs.length + inner.length === 0) yield gap(path, "no-records", "The ZIP holds no WARC", 0);
  for (const warc of warcs) {
    if (warc.fault) yield unreadable([...path, warc.name], warc.fault, warc.offset);
    else yield* memberDrafts(zip, forwards, warc, [...path, warc.name]);
  }
  for (const wacz of inner) {
    const cause = wacz.fault ?? overrun(zip, wacz);
    if (cause) yield unreadable([...path, wacz.name], cause, wacz.offset);
  }
}

async function* memberDrafts(
  zip: RangeSource,
  forwards: RangeSource,
  member: Member,
  path: string[],
): Drafts {
  const span: Span = { layer: "zip", start: member.start, end: member.start + member.size };
  const part: Part = { path, span, memberEnds: new Map(), source: { zip, member } };
  const hash = createHash("sha256");
  let crc = 0;
  let fault: unknown;
  // The ZIP's fault is reported afterwards, so that it is not taken for the WARC's and the records before it are kept.
  async function* content() {
    try {
      for await (const chunk of contentOf(forwards, member)) {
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
  const cause = fault ? faultOf(fault) : overrun(zip, member);
  if (cause) yield unreadable(path, cause, member.offset);
  else if (part.digest && member.crc !== undefined && member.crc !== crc)
    yield gap(
      path,
      "zip-damaged",
      "The member fails the CRC-32 that the ZIP directory gives it",
      member.offset,
    );
}

function overrun(zip: RangeSource, { start, size }: Member): Message | undefined {
  return start + size > zip.size ? verbatim("it runs past the end of the ZIP") : undefined;
}

function unreadable(path: string[], cause: Message, offset: number): [Part, Draft] {
  return gap(path, "zip-damaged", `The member cannot be read in full: ${english(cause)}`, offset);
}

function gap(path: string[], code: Code, message: string, offset: number): [Part, Draft] {
  const entry = new Entry("gap", { layer: "zip", start: offset, end: offset });
  entry.findings.push(finding(code, message, offset, "zip"));
  return [{ path, memberEnds: new Map() }, { entry }];
}
