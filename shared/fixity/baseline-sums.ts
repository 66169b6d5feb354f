import type { Part } from "../catalog/fixity-inventory.ts";
import { type Clock, type HashedFile, hashSpans, type Span, type Sums } from "../hashing/sums.ts";
import { type Package, packagesOf, partsOf } from "./contents.ts";

/** The one pass of a baseline. It takes nothing but the file, so any thread can do it. */
export async function baselineSums(file: HashedFile, clock: Clock): Promise<Sums> {
  const sums = { done: {} };
  await hashSpans(file, spansOf(await packagesOf(file), file.size), sums, clock);
  return sums;
}

/** What the one pass must hash: the file, and the places of its inventory. */
export function spansOf(packages: readonly Package[], fileSize: number): Span[] {
  return [{ start: 0, size: fileSize }, ...placesOf(partsOf(packages), fileSize)];
}

/** The members of a baseline, and then all that follows the last of them: the ZIP directory. */
export function placesOf(parts: Part[], size: number): Span[] {
  const spans: Span[] = parts.filter(({ fault }) => !fault);
  const end = spans.reduce((most, span) => Math.max(most, span.start + span.size), 0);
  return [...spans, { start: end, size: Math.max(0, size - end) }];
}
