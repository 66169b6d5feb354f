import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { BadInputError, LimitError } from "../../shared/base/errors.ts";
import { readDirectory } from "../../shared/formats/zip/directory.ts";
import { contentOf, locate } from "../../shared/formats/zip/member.ts";
import { salvageEntries } from "../../shared/formats/zip/salvage.ts";
import { bufferSource } from "../support/buffer-source.js";
import { anyBytes, forAll, listOf } from "../support/property.js";
import { zip } from "../support/wacz.js";

const decoy = Buffer.from("..PK\x07\x08............PK\x03\x04");
const members = fc.dictionary(
  fc.stringMatching(/^[a-zé]{1,6}$/),
  fc.oneof(anyBytes(300), fc.constant(decoy)),
  { minKeys: 1, maxKeys: 4, noNullPrototype: true },
);
const options = fc.record({
  descriptors: fc.boolean(),
  zip64: fc.boolean(),
  deflate: fc.constantFrom(undefined, /./),
});

async function contentsOf(source, entries) {
  const read = async (entry) => [entry.name, await buffer(contentOf(source, await locate(source, entry)))];
  return Object.fromEntries(await Promise.all(entries.map(read)));
}

describe("a ZIP", () => {
  it("gives the same members by its directory and, without one, by its local headers", () =>
    forAll(members, options, async (files, how) => {
      const source = bufferSource("a.zip", await zip(files, how));
      expect(await contentsOf(source, await readDirectory(source))).toEqual(files);
      const walk = { entries: [], offset: 0, searched: 0 };
      await listOf(salvageEntries(source, walk));
      expect(await contentsOf(source, walk.entries)).toEqual(files);
    }));

  it("with any byte wrong is read or refused as bad input", () =>
    forAll(members, options, fc.nat(), fc.integer({ min: 1, max: 255 }), async (files, how, at, bits) => {
      const bytes = await zip(files, how);
      bytes[at % bytes.length] ^= bits;
      const source = bufferSource("a.zip", bytes);
      await readDirectory(source)
        .then((entries) => contentsOf(source, entries))
        .catch((error) => expect(error).toBeInstanceOf(BadInputError));
    }));

  it("with too many entries is refused before they are read", async () => {
    await expect(readDirectory(bufferSource("a.zip", await zip({ a: "", b: "" })), 1)).rejects.toThrow(
      LimitError,
    );
  });

  it("is not blamed for a failure of the store", async () => {
    const outage = new Error("503");
    await expect(readDirectory({ name: "a.zip", size: 99, read: () => Promise.reject(outage) })).rejects.toBe(
      outage,
    );
  });
});
