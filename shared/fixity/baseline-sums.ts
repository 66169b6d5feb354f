import type { Part } from "../catalog/fixity-inventory.ts";
import { STORED } from "../formats/zip/member.ts";
import { type Clock, type HashedFile, hashSpans, type Span, type Sums } from "../hashing/sums.ts";
import { type Package, packagesOf, partsOf } from "./contents.ts";

/** All the hashing that a sound file's baseline needs. It takes nothing but the file, so any thread can do it. */
export async function baselineSums(file: HashedFile, clock: Clock): Promise<Sums> {
  const sums = { done: {} };
  await hashSpans(file, spansOf(await packagesOf(file), file.size), sums, clock);
  return sums;
}

/** What the one pass must hash: the file, the places of its inventory, and what its manifests speak of. */
export function spansOf(packages: readonly Package[], fileSize: number): Span[] {
  const parts = partsOf(packages);
  const resources = packages.flatMap(({ manifest }) => manifest?.resources ?? []);
  const algorithms = new Map(resources.map(({ name, hash }) => [name, hash?.algorithm]));
  const contents = parts.flatMap(({ name, role, start, size, method, fault }): Span[] => {
    const algorithm = role === "manifest" ? "sha256" : algorithms.get(name);
    return method === STORED || fault || !algorithm ? [] : [{ start, size, algorithm, form: "unpacked" }];
  });
  return [{ start: 0, size: fileSize }, ...placesOf(parts, fileSize), ...contents];
}

/** The members of a baseline, and then all that follows the last of them: the ZIP directory. */
export function placesOf(parts: Part[], size: number): Span[] {
  const spans: Span[] = parts.filter(({ fault }) => !fault);
  const end = spans.reduce((most, span) => Math.max(most, span.start + span.size), 0);
  return [...spans, { start: end, size: Math.max(0, size - end) }];
}
