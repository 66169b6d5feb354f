import { expect, it } from "vitest";
import { chunksOf } from "../../shared/formats/range-source.ts";
import { listOf } from "../support/property.js";

it("keeps up to the given number of reads under way, and gives their chunks in order", async () => {
  const bytes = Buffer.from(Array.from({ length: 100 }, (_, i) => i));
  let open = 0;
  let most = 0;
  const read = async (offset, length) => {
    most = Math.max(most, ++open);
    await new Promise((resolve) => setTimeout(resolve, offset % 3));
    open--;
    return bytes.subarray(offset, offset + length);
  };
  const chunks = await listOf(chunksOf({ name: "bytes", size: bytes.length, read }, 5, 7, 3));
  expect(Buffer.concat(chunks)).toEqual(bytes.subarray(5));
  expect(most).toBeGreaterThan(1);
  expect(most).toBeLessThanOrEqual(3);
});
