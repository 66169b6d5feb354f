import { isBareKey } from "../catalog/archive-key.ts";
import type { RangeSource } from "../formats/range-source.ts";
import { LOCAL_HEADER, LOCAL_HEADER_BYTES } from "../formats/zip/member.ts";
import type { Hashing } from "./assess.ts";
import type { Package } from "./contents.ts";
import { baselineOf, type FixityEvent, type Hashed, isCheck } from "./event.ts";
import { wholeAsWarc } from "./pinpoint.ts";
import { damagedRecords, type Scan } from "./records.ts";
import { DAY_MS } from "./schedule.ts";

const CUT_SHORT_MS = 7 * DAY_MS;
const LOOKS_WHOLE_MS = DAY_MS;
const DIRECTORY_HEADER = Buffer.from("PK\x01\x02", "latin1");
const LONGEST_GAP = 16 << 20;

/** The bytes that a finished copy would start with, for as long as the baseline may be of one that stalled. */
export function stalledCopyOf(key: string, events: readonly FixityEvent[]): Hashed | undefined {
  const standing = baselineOf(events);
  if (standing?.type !== "baseline" || standing.copyOf) return undefined;
  // From the first event, so that no addition gains time for the next.
  const age = Date.now() - Date.parse((events[0] ?? standing).at);
  const { written } = standing.found;
  if (written) return age < CUT_SHORT_MS ? written : undefined;
  // A bare file that stops between two records looks whole.
  const wasAudited = events.filter(isCheck).some(({ by, result }) => by !== "ingest" && result === "OK");
  return isBareKey(key) && age < LOOKS_WHOLE_MS && !wasAudited ? standing.found : undefined;
}

/** Whether what follows `seam` completes what lies before it, and is not something else that was put after it. */
export async function continuesAt(
  seam: number,
  [outer]: Package[],
  { file, clock }: Hashing,
  scan: Scan,
): Promise<boolean> {
  if (seam === 0) return true;
  if (outer) return !outer.broken && (await listsAllBefore(seam, outer, file));
  await damagedRecords(file, wholeAsWarc(file.size), [], scan, clock);
  return !scan.faults.some(({ offset, end }) => offset <= seam && seam <= end);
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
