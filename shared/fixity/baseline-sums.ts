import type { HashedMember } from "../catalog/fixity-inventory.ts";
import { type Clock, type HashedFile, type HashRange, hashRanges, type Sums } from "../hashing/sums.ts";
import { type Package, packagesOf, partsOf } from "./contents.ts";

/** The one pass of a baseline. It takes nothing but the file, so any thread can do it. */
export async function baselineSums(file: HashedFile, clock: Clock): Promise<Sums> {
  const sums = { done: {} };
  await hashRanges(file, rangesOf(await packagesOf(file), file.size), sums, clock);
  return sums;
}

/** What the one pass must hash: the file, and the places of its inventory. */
export function rangesOf(packages: readonly Package[], fileSize: number): HashRange[] {
  return [{ start: 0, size: fileSize }, ...placesOf(partsOf(packages), fileSize)];
}

/** The members of a baseline, and then all that follows the last of them: the ZIP directory. */
export function placesOf(parts: HashedMember[], size: number): HashRange[] {
  const ranges: HashRange[] = parts.filter(({ fault }) => !fault);
  const end = ranges.reduce((most, range) => Math.max(most, range.start + range.size), 0);
  return [...ranges, { start: end, size: Math.max(0, size - end) }];
}
