import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { forAll } from "../support/property.js";
import { TS } from "../support/wacz.js";
import { hashed, made, review, URL } from "./review.js";

const naming = (id, type, field, other, spec) =>
  made(id, { ...spec, type, warc: { [field]: `<urn:test:${other}>`, ...spec?.warc } });

describe("Concurrent-To", () => {
  it("is seen from both ends, and says whether both records state it", async () => {
    const { entries, codes } = await review([
      naming(1, "response", "WARC-Concurrent-To", 2),
      naming(2, "request", "WARC-Concurrent-To", 1),
      naming(3, "metadata", "WARC-Concurrent-To", 1, {
        url: `${URL}#b`,
        warc: { "warc-concurrent-to": "<urn:test:9>" },
      }),
    ]);
    expect(entries[0].links).toMatchObject([
      { kind: "concurrent-to", direction: "out", record_id: "urn:test:2", both_sides: true, uri: "same" },
      { direction: "in", number: 2, both_sides: true },
      { direction: "in", number: 3, both_sides: false, uri: "same-key" },
    ]);
    expect(entries[2].links[1]).toMatchObject({ record_id: "urn:test:9", found: false });
    expect(codes).toEqual(["reference-missing"]);
  });

  it("when absent leaves a link that is marked as resting on URI text", async () => {
    const { entries } = await review([[made(1), made(2, { type: "request" })]]);
    expect(entries[1].links).toMatchObject([{ kind: "same-uri", basis: "uri-text", number: 1 }]);
  });
});

describe("Refers-To", () => {
  it.each([
    ["metadata", "refers-to"],
    ["conversion", "conversion-of"],
  ])("links a %s record to its source in another file", async (type, kind) => {
    const { entries, codes } = await review([naming(1, type, "WARC-Refers-To", 2), made(2)]);
    expect(entries[0].links).toMatchObject([{ kind, basis: "record-id", found: true, number: 2 }]);
    expect(codes).toEqual([]);
  });
});

describe("a revisit", () => {
  const revisit = (warc) => made("r", { type: "revisit", warc });
  const dated = { "WARC-Refers-To-Target-URI": URL, "WARC-Refers-To-Date": TS };
  const sha1 = { "WARC-Payload-Digest": `sha1:${hashed("sha1", "hello")}` };

  it.each([
    ["record-id", { "WARC-Refers-To": "<urn:test:b>" }, "same", []],
    ["payload-digest", dated, "same", []],
    ["uri-and-date", { ...dated, ...sha1 }, "not-compared", ["revisit-unconfirmed"]],
  ])("finds the very original by %s", async (basis, warc, digest, expected) => {
    const { entries, codes } = await review([
      revisit(warc),
      [made("a", { ts: "2020-01-01T00:00:00Z" }), made("b")],
    ]);
    expect(entries[0].links).toMatchObject([{ kind: "revisit-of", basis, digest, record_id: "urn:test:b" }]);
    expect(entries[0].digests).toMatchObject([{ scope: "original-payload", outcome: "describes-original" }]);
    expect(codes).toEqual(expected);
  });

  it("finds an original that declares no digest", async () => {
    const { entries } = await review([
      revisit(sha1),
      made(1, { warc: { "WARC-Payload-Digest": undefined } }),
    ]);
    expect(entries[0].links).toMatchObject([{ basis: "payload-digest", number: 2 }]);
  });

  it("is not satisfied by another revisit", async () => {
    const { codes } = await review([
      revisit({ "WARC-Refers-To": "<urn:test:1>" }),
      made(1, { type: "revisit" }),
    ]);
    expect(codes).toEqual(["revisit-unresolved", "revisit-unresolved"]);
  });
});

describe("segments", () => {
  const segments = (sizes, error = 0) =>
    sizes.map((size, i) =>
      made(i, {
        type: i === 0 ? "resource" : "continuation",
        body: "x".repeat(size),
        warc: {
          "WARC-Payload-Digest": undefined,
          "WARC-Segment-Number": i + 1,
          "WARC-Segment-Origin-ID": i === 0 ? undefined : "<urn:test:0>",
          "WARC-Segment-Total-Length":
            i === sizes.length - 1 ? sizes.reduce((a, b) => a + b, error) : undefined,
        },
      }),
    );
  const sizes = fc.array(fc.nat(9), { minLength: 2, maxLength: 5 });
  const addUp = async (files) => new Set((await review(files)).entries.map(({ segment }) => segment.adds_up));

  it("add up across files in any order, and not once one is lacking or the total is wrong", () =>
    forAll(sizes, fc.nat(), async (list, at) => {
      const all = segments(list);
      const cut = at % all.length;
      expect(await addUp([...all.slice(cut), ...all.slice(0, cut)])).toEqual(new Set([true]));
      expect(await addUp(all.toSpliced(cut, 1))).toEqual(new Set([false]));
      expect(await addUp(segments(list, 1))).toEqual(new Set([false]));
    }));

  it("lead to the first", async () => {
    const { entries, codes } = await review(segments([1, 2]));
    expect(entries[1].links).toMatchObject([{ kind: "continuation-of", direction: "out", number: 1 }]);
    expect(codes).toEqual([]);
  });
});
