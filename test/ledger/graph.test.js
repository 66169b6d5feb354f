import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { withLedger } from "../../shared/ledger/ledger.ts";
import { bufferSource } from "../support/buffer-source.js";
import { forAll } from "../support/property.js";
import { TS, zip } from "../support/wacz.js";
import { edited, hashed, made, review, URL } from "./review.js";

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

  const HEAD = "HTTP/1.1 200 OK\r\n\r\n";
  const CHUNKS = "3\r\nott\r\n3\r\ners\r\n0\r\n\r\n";
  const split = (text, hashedText = "otters") => {
    const cuts = [0, text.indexOf("ott") + 1, text.indexOf("ers") + 1, text.length];
    return [0, 1, 2].map((i) =>
      made(i, {
        type: i === 0 ? "response" : "continuation",
        block: Buffer.from(text.slice(cuts[i], cuts[i + 1])),
        warc: {
          "WARC-Payload-Digest": i === 0 ? `sha1:${hashed("sha1", hashedText)}` : undefined,
          "WARC-Segment-Number": i + 1,
          "WARC-Segment-Origin-ID": i === 0 ? undefined : "<urn:test:0>",
          "WARC-Segment-Total-Length": i === 2 ? text.length : undefined,
        },
      }),
    );
  };
  const digestsIn = ({ entries }) => entries.flatMap(({ digests }) => digests);
  const zipped = (parts, options) => zip({ "archive/a.warc": Buffer.concat(parts) }, options);

  it.each(
    Object.entries({
      "in files of their own": (parts) => parts,
      "in one plain file": (parts) => [parts],
      "gzipped one by one": (parts) => [parts.map((part) => gzipSync(part))],
      "gzipped as a whole": (parts) => [gzipSync(Buffer.concat(parts))],
      "stored in a WACZ": async (parts) => [await zipped(parts)],
      "deflated in a WACZ": async (parts) => [await zipped(parts, { deflate: /./ })],
      "in a deflated WACZ within another": async (parts) => [
        await zip({ "a.wacz": await zipped(parts) }, { deflate: /./ }),
      ],
    }),
  )("have their payload's digest recomputed, out of order and %s", async (_, filesOf) => {
    const [first, second, third] = split(`${HEAD}otters`);
    const ledger = await review(await filesOf([third, first, second]));
    expect(digestsIn(ledger)).toMatchObject([
      { scope: "all-segments", outcome: "match", computed: hashed("sha1", "otters") },
    ]);
    expect([ledger.summary.verdict, ledger.summary.digests]).toEqual(["clean", { match: 1 }]);
  });

  it.each(
    Object.entries({
      "gzipped one by one": (parts) => Buffer.concat(parts.map((part) => gzipSync(part))),
      "gzipped as a whole": (parts) => gzipSync(Buffer.concat(parts)),
      "deflated in a WACZ": (parts) => zipped(parts, { deflate: /./ }),
    }),
  )("of many records, %s, cost no reading of the file for each", async (_, pack) => {
    const parts = Array.from({ length: 40 }, (_, i) =>
      split(`${HEAD}otters`).map((part) => edited(part, /urn:test:/g, `urn:test:${i}-`)),
    );
    const source = bufferSource(
      "a",
      await pack([...parts.flat(), made("last", { body: randomBytes(1 << 20) })]),
    );
    let bytes = 0;
    const read = async (...range) => {
      const chunk = await source.read(...range);
      bytes += chunk.length;
      return chunk;
    };
    const { digests } = await withLedger([{ ...source, read }], {}, async ({ summary }) => summary);
    expect(digests).toEqual({ match: 41 });
    expect(bytes / source.size).toBeLessThan(4);
  });

  it("stop at the payload's offset if a later one was altered, and so does a revisit of them", async () => {
    const parts = split(`${HEAD}otters!`);
    const digest = { "WARC-Payload-Digest": `sha1:${hashed("sha1", "otters")}` };
    const ledger = await review([[...parts, naming(9, "revisit", "WARC-Refers-To", 0, { warc: digest })]]);
    expect(ledger.stops).toMatchObject([
      { code: "digest-mismatch", offset: parts[0].indexOf(HEAD) + HEAD.length },
      { code: "revisit-mismatch" },
    ]);
    expect(ledger.summary.stops).toBe(2);
  });

  it.each([
    ["otters", "all-segments", []],
    [CHUNKS, "chunked-payload", ["digest-of-chunks"]],
  ])("are hashed with and without chunks that span them (%#)", async (hashedText, scope, codes) => {
    const text = `HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n${CHUNKS}`;
    const ledger = await review(split(text, hashedText));
    expect([digestsIn(ledger), ledger.codes]).toMatchObject([[{ scope, outcome: "match" }], codes]);
  });

  it("leave the digest unchecked if one is lacking", async () => {
    const ledger = await review(split(`${HEAD}otters`).toSpliced(1, 1));
    expect(digestsIn(ledger)).toMatchObject([{ scope: "all-segments", outcome: "not-checked" }]);
    expect(ledger.codes).toContain("digest-unchecked");
  });

  it("lead to the first", async () => {
    const { entries, codes } = await review(segments([1, 2]));
    expect(entries[1].links).toMatchObject([{ kind: "continuation-of", direction: "out", number: 1 }]);
    expect(codes).toEqual([]);
  });
});
