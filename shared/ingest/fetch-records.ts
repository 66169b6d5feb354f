import pMap from "p-map";
import { LIMITS } from "../formats/limits.ts";
import { sliceSource } from "../formats/range-source.ts";
import { type Location, OVERSIZE, type PageTask, recordsOf } from "./plan.ts";
import type { Work } from "./work.ts";

/** Bytes between two records that cost less to read than a request of their own does. */
export const MERGE_GAP = 128 << 10;
const READS_AT_ONCE = 24;

interface Range {
  warc: number;
  start: number;
  end: number;
  parts: Location[];
}

/** Reads the records of some tasks, neighbours in one request. */
export async function fetchRecords<Step extends { task: PageTask }>(work: Work, steps: Step[]) {
  const locations: Location[] = [];
  for (const wanted of steps.flatMap(({ task }) => recordsOf(task))) {
    if (wanted.location && wanted.location.length > LIMITS.recordBytes) wanted.parsed = OVERSIZE;
    if (wanted.location && !wanted.parsed) locations.push(wanted.location);
  }
  const records = new Map<Location | undefined, Uint8Array>();
  const fetch = async ({ warc, start, end, parts }: Range) => {
    const member = work.warcAt(warc);
    const zip = await work.zips.open(work.packageAt(member.package));
    const bytes = await sliceSource(zip, member.start, member.size).read(start, end - start);
    for (const part of parts) {
      const from = part.offset - start;
      // A copy, or all of the range would be cloned into the thread with each record.
      records.set(part, new Uint8Array(bytes.subarray(from, from + part.length)));
    }
  };
  await pMap(mergeRanges(locations), fetch, { concurrency: READS_AT_ONCE });
  const bytesOf = (task: PageTask) => recordsOf(task).map(({ location }) => records.get(location));
  return steps.map((step) => ({ records: bytesOf(step.task), ...step }));
}

export function inFileOrder(a?: Location, b?: Location): number {
  return (a?.warc ?? -1) - (b?.warc ?? -1) || (a?.offset ?? 0) - (b?.offset ?? 0);
}

function mergeRanges(locations: Location[]): Range[] {
  const ranges: Range[] = [];
  for (const location of locations.sort(inFileOrder)) {
    const { warc, offset, length } = location;
    const last = ranges.at(-1);
    if (last?.warc === warc && offset - last.end <= MERGE_GAP) {
      last.end = Math.max(last.end, offset + length);
      last.parts.push(location);
    } else {
      ranges.push({ warc, start: offset, end: offset + length, parts: [location] });
    }
  }
  return ranges;
}
