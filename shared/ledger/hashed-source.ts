import { createHash } from "node:crypto";
import type { RangeSource } from "../formats/range-source.ts";

const STEP_BYTES = 4 << 20;

/** Takes a source's SHA-256 from the reads that pass through, and fetches only what they leave out. */
export function hashedSource(source: RangeSource, onBytes?: (bytes: number) => void) {
  const hash = createHash("sha256");
  let hashed = 0;
  const take = async (offset: number, length: number) => {
    const bytes = await source.read(offset, length);
    const fresh = bytes.subarray(hashed - offset);
    hash.update(fresh);
    hashed += fresh.length;
    if (fresh.length > 0) onBytes?.(fresh.length);
    return bytes;
  };
  const hashUpTo = async (offset: number) => {
    while (hashed < offset) await take(hashed, Math.min(STEP_BYTES, offset - hashed));
  };
  return {
    name: source.name,
    size: source.size,
    async read(offset: number, length: number) {
      await hashUpTo(Math.min(offset, source.size));
      return take(offset, length);
    },
    async digest() {
      await hashUpTo(source.size);
      return `sha256:${hash.digest("hex")}`;
    },
  };
}
