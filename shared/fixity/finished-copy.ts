import { type Message, msg } from "../base/messages.ts";
import { chunksOf, type RangeSource } from "../formats/range-source.ts";
import { framePieces, type Piece } from "../formats/warc/framer.ts";
import { LOCAL_HEADER, LOCAL_HEADER_BYTES } from "../formats/zip/member.ts";
import { pauseIfLate, sumOf } from "../hashing/sums.ts";
import { baselineOf, type FixityEvent, type Hashed, type Reading } from "../model/fixity-event.ts";
import type { Hashing } from "./assess.ts";
import type { Package } from "./contents.ts";
import { DAY_MS } from "./schedule.ts";

const FINISHED_WITHIN_MS = 7 * DAY_MS;
const DIRECTORY_HEADER = Buffer.from("PK\x01\x02", "latin1");
const LONGEST_GAP = 16 << 20;

/** How far the search for the record that a copy stopped in has come. */
export interface SeamScan {
  offset: number;
  isWhole?: boolean;
}

/** What a file that has only grown starts with: the baseline's bytes, or those before the zeros at their end. */
export function beginningsOf({ size, sha256, written }: Reading): Hashed[] {
  return [{ size, sha256 }, ...(written ? [written] : [])];
}

export function startsWith({ sums }: Hashing, { size, sha256 }: Hashed): boolean {
  return sumOf(sums, { start: 0, size }) === sha256;
}

/** If the baseline was cut short and `found` completes it, the note that says so. `hashing` must hold the sums of its beginnings. */
export async function finishedCopyNote(
  events: readonly FixityEvent[],
  found: Reading,
  [outer]: Package[],
  hashing: Hashing,
  scan: SeamScan,
): Promise<Message | undefined> {
  const standing = baselineOf(events);
  if (standing?.type !== "baseline" || standing.copyOf) return undefined;
  // From the first event, so that no addition gains time for the next.
  if (Date.now() - Date.parse((events[0] ?? standing).at) >= FINISHED_WITHIN_MS) return undefined;
  const { written, size } = standing.found;
  const begun = beginningsOf(standing.found).find((beginning) => startsWith(hashing, beginning));
  if (!begun || (found.written ?? found).size <= begun.size) return undefined;
  const completes =
    begun.size === 0 ||
    (outer
      ? written && !outer.broken && (await listsAllBefore(begun.size, outer, hashing.file))
      : await completesRecord(begun.size, begun.size < size, hashing, scan));
  if (!completes) return undefined;
  return msg("finished-copy", { stalled: begun.size, sha256: begun.sha256, size: found.size });
}

/**
 * Whether `seam` lies inside a record or gzip member that is now whole. It may be at the end of one only if zeros
 * showed that more was to come. Digests have no say, as the crawler may have written a wrong one.
 */
async function completesRecord(
  seam: number,
  zerosFollowed: boolean,
  { file, clock }: Hashing,
  scan: SeamScan,
): Promise<boolean> {
  if (scan.isWhole !== undefined) return scan.isWhole;
  const start = scan.offset;
  for await (const piece of framePieces(chunksOf(file, start), async () => {}, { start, hunt: true })) {
    if (piece.kind !== "member" && piece.member !== undefined) continue;
    if (piece.end >= seam) {
      // A header that was cut would read on into that of a WARC joined to it.
      const isJoined = (await file.read(seam, 5)).toString() === "WARC/";
      scan.isWhole = isWhole(piece) && (zerosFollowed || (seam < endOf(piece) && !isJoined));
      return scan.isWhole;
    }
    scan.offset = piece.end;
    pauseIfLate(clock);
  }
  return false;
}

function isWhole(piece: Piece<void>): boolean {
  if (piece.kind === "member") return !piece.fault;
  return piece.kind === "record" && piece.lacking === 0 && piece.next !== "stray";
}

/** Line ends after a block belong to its record only if they are the two that the standard asks for. */
function endOf(piece: Piece<void>): number {
  return piece.kind === "record" && piece.closing !== "\r\n\r\n" ? piece.blockEnd : piece.end;
}

/** The directory must list each member that had been begun, and no member may lie behind an earlier directory. */
async function listsAllBefore(seam: number, { parts }: Package, file: RangeSource): Promise<boolean> {
  let reached = 0;
  for (const part of [...parts.toSorted((a, b) => a.offset - b.offset), undefined]) {
    if (reached >= seam) break;
    const length = (part?.offset ?? file.size) - reached;
    if (part?.fault || length < 0 || length > LONGEST_GAP) return false;
    const gap = length > 0 ? await file.read(reached, length) : Buffer.of();
    if (startsFile(gap) || (part && gap.includes(DIRECTORY_HEADER))) return false;
    if (part) reached = part.start + part.size;
  }
  return true;
}

/** Between the members of a sound ZIP lie only data descriptors and the entries of folders. */
function startsFile(gap: Buffer): boolean {
  for (let at = gap.indexOf(LOCAL_HEADER); at >= 0; at = gap.indexOf(LOCAL_HEADER, at + 1)) {
    const name = at + LOCAL_HEADER_BYTES;
    if (name > gap.length || gap[name + gap.readUInt16LE(at + 26) - 1] !== "/".charCodeAt(0)) return true;
  }
  return false;
}
