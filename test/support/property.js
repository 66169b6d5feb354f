import fc from "fast-check";

/** Checks a property, with the same inputs on every run. */
export const forAll = (...parts) => fc.assert(fc.asyncProperty(...parts), { seed: 2026, numRuns: 150 });

export async function* inChunks(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

export async function listOf(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

export const anyBytes = (maxLength) =>
  fc.uint8Array({ maxLength, size: "max" }).map((bytes) => Buffer.from(bytes));
export const chunkSize = fc.integer({ min: 1, max: 300 });
