import pMap from "p-map";
import { LIMITS } from "../formats/limits.ts";
import { sliceSource } from "../formats/range-source.ts";
import type { LoadedTask } from "./extract-thread.ts";
import { OVERSIZE } from "./parsed-record.ts";
import { type Location, type PageTask, recordsOf } from "./plan.ts";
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
export async function fetchRecords(work: Work, tasks: PageTask[]): Promise<LoadedTask[]> {
  const unread = tasks.flatMap(recordsOf).filter(({ location }) => location);
  for (const wanted of unread) {
    if ((wanted.location?.length ?? 0) > LIMITS.recordBytes) wanted.parsed = OVERSIZE;
  }
  const locations = unread.flatMap(({ location, parsed }) => (location && !parsed ? [location] : []));
  const records = new Map<Location | undefined, Uint8Array>();
  const fetch = async ({ warc, start, end, parts }: Range) => {
    const member = work.warcAt(warc);
    const source = sliceSource(
      await work.zips.open(work.packageAt(member.package)),
      member.start,
      member.size,
    );
    const bytes = await source.read(start, end - start);
    for (const part of parts) {
      // A copy, or all of the range would be cloned into the thread with each record.
      records.set(
        part,
        new Uint8Array(bytes.subarray(part.offset - start, part.offset - start + part.length)),
      );
    }
  };
  await pMap(mergeRanges(locations), fetch, { concurrency: READS_AT_ONCE });
  return tasks.map((task) => ({
    task,
    records: recordsOf(task).map(({ location }) => records.get(location)),
  }));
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
