import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseHeader } from "../../shared/formats/warc/header.ts";
import { readBlock } from "../../shared/ledger/block.ts";
import { withLedger } from "../../shared/ledger/ledger.ts";
import { htmlReport, REPORT_ROWS } from "../../shared/ledger/report.tsx";
import { bufferSource } from "../support/buffer-source.js";
import { anyBytes, chunkSize, forAll, inChunks } from "../support/property.js";
import { sha256, zip } from "../support/wacz.js";
import { edited, hashed, made, review, URL } from "./review.js";

const decoy = Buffer.from("\r\n\r\nWARC/1.1\r\nContent-Length: 0\r\n\r\n");
const bodies = fc.array(fc.oneof(anyBytes(200), fc.constant(decoy)), { minLength: 1, maxLength: 4 });
const recordsOf = (list) => list.map((body, i) => made(i, { body }));
const packing = fc.constantFrom(
  (records) => Buffer.concat(records),
  (records) => Buffer.concat(records.map((bytes) => gzipSync(bytes))),
  (records) => gzipSync(Buffer.concat(records)),
);
const slice = (bytes, { start, end }) => bytes.subarray(start, end);
const only = async (bytes) => (await review([bytes])).entries[0];

describe("an entry's spans", () => {
  it("lead through every layer to the payload", () =>
    forAll(bodies, packing, async (list, pack) => {
      const records = recordsOf(list);
      const member = pack(records);
      const file = await zip({ "datapackage.json": "{}", "archive/a.warc": member });
      const { entries, stops } = await review([file]);
      expect([entries.length, stops]).toEqual([list.length, []]);
      for (const [i, { spans, ...entry }] of entries.entries()) {
        expect(slice(file, spans.zip_member)).toEqual(member);
        if (spans.gzip_member)
          expect(gunzipSync(slice(member, spans.gzip_member)).includes(records[i])).toBe(true);
        expect(slice(Buffer.concat(records), spans.record)).toEqual(records[i]);
        expect(slice(records[i], spans.payload)).toEqual(list[i]);
        const stored = member.subarray(entry.start_offset, entry.end_offset);
        if (entry.offset_layer === "compressed-file") expect(gunzipSync(stored)).toEqual(records[i]);
        else expect([entry.start_offset, entry.end_offset]).toEqual([spans.record.start, spans.record.end]);
        expect(entry).toMatchObject({
          file_digest: `sha256:${sha256(file)}`,
          member_digest: `sha256:${sha256(member)}`,
        });
      }
    }));

  it("never add up to a clean file that is cut inside a record", () =>
    forAll(bodies, packing, fc.nat(), async (list, pack, at) => {
      const records = recordsOf(list);
      const bytes = pack(records);
      const cut = bytes.subarray(0, at % bytes.length);
      const isBetween = records.some((_, i) => i > 0 && pack(records.slice(0, i)).equals(cut));
      expect((await review([cut])).summary.verdict).toBe(isBetween ? "clean" : "stop");
    }));

  it("never pass a wrong length", () =>
    forAll(bodies, packing, fc.integer({ min: -40, max: 40 }).filter(Boolean), async (list, pack, error) => {
      const [first, ...rest] = recordsOf(list);
      const wrong = edited(first, /(?<=Content-Length: )\d+/, (length) => Number(length) + error);
      const { entries } = await review([pack([wrong, ...rest])]);
      expect(entries[0].findings.some(({ severity }) => severity === "stop")).toBe(true);
    }));

  it("report bytes put between any two records", () =>
    forAll(
      bodies,
      packing,
      fc.nat(),
      anyBytes(30).filter(({ length }) => length > 0),
      async (list, pack, at, stray) => {
        const records = recordsOf(list);
        const { summary } = await review([pack(records.toSpliced(at % (records.length + 1), 0, stray))]);
        expect(summary.verdict).toBe("stop");
      },
    ));

  it("are given, and the file's digest with them, whichever byte of a WACZ is wrong", () =>
    forAll(bodies, packing, fc.boolean(), fc.nat(), async (list, pack, deflated, at) => {
      const file = await zip(
        { "archive/a.warc": pack(recordsOf(list)) },
        { deflate: deflated ? /./ : undefined },
      );
      file[at % file.length] ^= 0x55;
      const { entries, summary } = await review([file]);
      expect(entries[0].file_digest).toBe(`sha256:${sha256(file)}`);
      if (summary.records < list.length) expect(summary.verdict).toBe("stop");
    }));

  it.each([undefined, /./])("are found in a WACZ within a WACZ (deflating %s)", async (deflate) => {
    const inner = await zip({ "archive/a.warc": made(1) });
    const entry = await only(await zip({ "in.wacz": inner }, { deflate }));
    expect(entry).toMatchObject({ member_name: "in.wacz/archive/a.warc", type: "response", findings: [] });
  });

  it("are not blamed for a store that fails", async () => {
    const source = bufferSource("a", await zip({ "archive/a.warc": made(1) }));
    for (const failing of [1, 2, 3, 4, 5]) {
      let reads = 0;
      const read = (...range) =>
        ++reads === failing ? Promise.reject(new Error("no disk")) : source.read(...range);
      await expect(withLedger([{ ...source, read }], {}, async () => {})).rejects.toThrow("no disk");
    }
  });
});

describe("an entry", () => {
  it("gives the facts of the HTTP message apart from the block's", async () => {
    const block = Buffer.from("HTTP/1.1 404 No\nContent-Length: 9\nContent-Encoding: GZIP\n\nhello");
    const entry = await only(made(1, { block, warc: { "WARC-Identified-Payload-Type": "image/png" } }));
    expect(entry).toMatchObject({
      block_length: block.length,
      http_status: 404,
      http: { line_ending: "LF", content_length: 9, length_difference: -4, content_coding: ["gzip"] },
      payload_length: 5,
      identified_payload_type: "image/png",
      truncated: "not-recorded",
      findings: [{ code: "http-length-mismatch", severity: "warning" }],
    });
  });

  it.each([
    ["2024", "year"],
    ["2024-03-01", "day"],
    ["2024-03-01T10:00Z", "minute"],
    ["2024-03-01T10:00:00Z", "second"],
    ["2024-03-01T10:00:00.123400Z", "1e-6 second"],
  ])("keeps the date %s as written", async (ts, date_precision) => {
    expect(await only(made(1, { ts }))).toMatchObject({ warc_date: ts, date_precision, findings: [] });
  });

  it("keeps the name of an unknown type, and does not read it as a response", async () => {
    const bytes = made(1, { warc: { "WARC-Type": "X-Trace", "WARC-Payload-Digest": undefined } });
    expect(await only(bytes)).toMatchObject({
      type: "X-Trace",
      http_status: null,
      findings: [{ code: "type-unknown" }],
    });
  });

  it("records a repair beside the raw value", async () => {
    expect(await only(made(1, { url: `<${URL}>` }))).toMatchObject({
      target_uri: URL,
      uri_key: "org,example)/a",
      repairs: [{ field: "target_uri", raw: `<${URL}>`, used: URL }],
    });
  });
});

describe("a long ledger", () => {
  it("keeps its order, and its report shows a late stop and says what it leaves out", async () => {
    const ids = Array.from({ length: REPORT_ROWS + 7 }, (_, i) => i);
    const bytes = Buffer.concat([...ids.map((id) => made(id)), made("late", { ts: "never" })]);
    const { entries } = await review([bytes]);
    expect(entries.map(({ record_id }) => record_id)).toEqual([...ids, "late"].map((id) => `urn:test:${id}`));
    const html = await withLedger([bufferSource("a", bytes)], {}, htmlReport);
    expect([html.includes("leave out 7 entries"), html.includes("urn:test:late")]).toEqual([true, true]);
  });
});

describe("a digest", () => {
  const CHUNKED = "2;x=1\r\nhe\r\n3\r\nllo\r\n0\r\nTrailer: 1\r\n\r\n";
  const chunkedRecord = (body, of) =>
    made(1, {
      body,
      headers: { "Transfer-Encoding": "chunked" },
      warc: { "WARC-Payload-Digest": `md5:${hashed("md5", of)}` },
    });

  it.each([
    ["sha1", "sha1:VL2MMHO4YXUKFWV63YHTWSBM3GXKSQ2N"],
    ["md5", "MD5:LVAUAKV4JMVHNOLRTWIRAF6FSI======"],
    ...["md5", "sha1", "sha256"].flatMap((name) =>
      ["hex", "base64"].map((form) => [
        name,
        `${name.replace("sha", "SHA-")}:${hashed(name, "hello", form)}`,
      ]),
    ),
  ])("is recomputed as %s from %s", async (algorithm, declared) => {
    const warc = { "WARC-Block-Digest": declared, "WARC-Payload-Digest": declared };
    const computed = hashed(algorithm, "hello");
    expect((await only(made(1, { type: "resource", warc }))).digests).toEqual(
      ["block", "payload"].map((field) => ({
        field,
        declared,
        algorithm,
        layer: "record",
        scope: field,
        computed,
        outcome: "match",
      })),
    );
  });

  it.each([
    [CHUNKED, "hello", "payload", "match", []],
    [CHUNKED, CHUNKED, "chunked-payload", "match", ["digest-of-chunks"]],
    [CHUNKED, "other", "payload", "mismatch", ["digest-mismatch"]],
    ["hello", "hello", "payload", "match", ["not-chunked"]],
    ["9\r\nhello", "hello", "payload", "match", ["chunks-incomplete"]],
  ])("of the body %j, taken over %j, has the scope %s", async (body, of, scope, outcome, expected) => {
    const { entries, codes } = await review([chunkedRecord(body, of)]);
    expect([entries[0].digests, codes]).toMatchObject([[{ scope, outcome }], expected]);
  });

  it("of a chunked body is the same however its bytes arrive", () =>
    forAll(fc.array(anyBytes(40).filter(({ length }) => length > 0)), chunkSize, async (parts, size) => {
      const chunks = parts.flatMap((part) => [`${part.length.toString(16)}\r\n`, part, "\r\n"]);
      const bytes = chunkedRecord(
        Buffer.concat([...chunks, "0\r\n\r\n"].map((part) => Buffer.from(part))),
        "",
      );
      const header = parseHeader(bytes);
      const { sums } = await readBlock(header, inChunks(bytes.subarray(header.length, -4), 1 + (size % 9)));
      expect(sums.dechunked.get("md5")).toBe(hashed("md5", Buffer.concat(parts)));
    }));
});

describe("what is private", () => {
  it.each([
    { url: "https://SECRET:SECRET@example.org/" },
    { url: "<urn:pageinfo:https://a:SEC@RET.SECRET@example.org/>" },
    { url: "https://example.org/?a=1&access_token=SECRET" },
    { url: "https://example.org/a;jsessionid=SECRET" },
    { url: "https://example.org/?next=https%3A%2F%2Fa%3ASECRET%40example.org" },
    { url: "https://example.org/?next=%2F%3Fpassword%3DSECRET" },
    { url: "https://example.org/?user[password]=SECRET" },
    { url: "https://example.org/?a=1&user%5Bpassword%5D=SECRET&token[]=SECRET" },
    { url: "https://example.org/?api%5Fkey=SECRET" },
    { url: "https://example.org/?next=%2F%3Fapi%255Fkey%3DSECRET" },
    { url: "https://a:SECRET/SECRET?SECRET@example.org/" },
    { url: "https://example.org/?next=https%3A%2F%2Fa%3ASECRET%2FSECRET%40example.org" },
    { headers: { Cookie: "SECRET", "Content-Encoding": "SECRET" } },
    { headers: { "Proxy-Authorization": "SECRET" } },
    { headers: { Referer: "https://example.org/?api_key=SECRET" } },
    { block: Buffer.from("GET / HTTP/1.1\r\nCookie: SECRET") },
  ])("stops the review and is not printed: %j", async (spec) => {
    const { codes, entries } = await review([made(1, { type: "request", body: "SECRET", ...spec })]);
    expect(codes).toContain("private-data");
    expect(JSON.stringify(entries)).not.toMatch(/secret/i);
  });

  it("is not seen in an address that only has an @ in its path", async () => {
    expect((await review([made(1, { url: "https://example.org/@a?tokens=2" })])).codes).toEqual([]);
  });

  it("is not seen in a port that comes before an @", async () => {
    expect((await review([made(1, { url: "https://example.org:8443/@a?bypass=2" })])).codes).toEqual([]);
  });

  it.each(["Payload-Digest", "Block-Digest", "Type", "Date", "Truncated", "Identified-Payload-Type"])(
    "is kept out of a neutral ledger when it stands in WARC-%s",
    async (field) => {
      const file = made(1, { warc: { [`WARC-${field}`]: "https://example.org/SECRET" } });
      expect(JSON.stringify(await review([file]))).toMatch(/secret/i);
      expect(JSON.stringify(await review([file], { neutral: true }))).not.toMatch(/secret/i);
    },
  );

  it("is kept out of a neutral ledger, in which equal names stay equal", async () => {
    const request = made("example", {
      type: "request",
      url: `<${URL}>`,
      warc: { "WARC-Concurrent-To": "<urn:test:1>" },
    });
    const file = await zip({ "archive/example.warc": Buffer.concat([made(1), request]) });
    const ledger = await review([file], { neutral: true });
    expect(JSON.stringify(ledger)).not.toMatch(/example|name-0|urn:test/);
    expect(ledger.entries).toMatchObject([
      { file_name: "file-1", member_name: "member-1", record_id: "record-1", target_uri: "uri-1" },
      { target_uri: "uri-1", links: [{ record_id: "record-1" }] },
    ]);
  });
});
