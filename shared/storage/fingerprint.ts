import { createHash } from "node:crypto";
import { hashOf } from "../base/ids.ts";
import type { RangeSource } from "../formats/range-source.ts";
import type { StoredObject } from "../model/stored-object.ts";

const END_BYTES = 64 << 10;

export function revisionOf({ key, versionId, tag }: StoredObject): string {
  return hashOf([key, versionId ?? tag], 12);
}

/** Tells files apart before they are read. The end of a ZIP holds a checksum of each member. */
export async function fingerprintOf(source: RangeSource): Promise<string> {
  const starts = source.size === 0 ? [] : [0, Math.max(0, source.size - END_BYTES)];
  const ends = await Promise.all(starts.map((start) => source.read(start, END_BYTES)));
  return `${source.size}-${createHash("sha256").update(Buffer.concat(ends)).digest("hex").slice(0, 32)}`;
}
