import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { SEVERITIES } from "../../shared/ledger/findings.ts";
import { zip } from "../support/wacz.js";
import { edited, hashed, made, review } from "./review.js";

const first = made("first");
const withField = (name, value, spec) => made("x", { ...spec, warc: { [name]: value } });
const resource = made("x", { type: "resource", warc: { "WARC-Payload-Digest": undefined } });
const atStart = () => 0;
const atBlock = (bytes) => bytes.indexOf("\r\n\r\n") + 4;
const atPayload = (bytes) => bytes.indexOf("hello");
const afterPayload = (bytes) => atPayload(bytes) + 5;
const HTTP = "HTTP/1.1 200 OK\r\nServer: x\r\n";

/** The code, the fault, the bytes that follow a sound record, and where in them the finding must point. */
const PLANTED = [
  ["header-unterminated", "a file that ends in a header", resource.subarray(0, 40), atStart],
  [
    "header-unterminated",
    "a header that runs into its block",
    edited(made("x"), "\r\n\r\n", "\r\n"),
    (bytes) => bytes.indexOf("HTTP/1.1"),
  ],
  ["version-invalid", "an unknown version", made("x", { version: "7.0" }), atStart],
  ["type-missing", "no type", withField("WARC-Type", undefined), atStart],
  ["id-missing", "no id", withField("WARC-Record-ID", undefined), atStart],
  ["id-invalid", "an id that is no URI", withField("WARC-Record-ID", "17"), atStart],
  ["id-duplicate", "an id used before", made("first"), atStart],
  ["date-missing", "no date", withField("WARC-Date", undefined), atStart],
  ["date-invalid", "30 February", made("x", { ts: "2024-02-30T00:00:00Z" }), atStart],
  ["date-invalid", "a local time", made("x", { ts: "2024-02-03T00:00:00+01:00" }), atStart],
  ["field-repeated", "two target URIs", withField("warc-target-uri", "https://example.org/b"), atStart],
  ["length-missing", "no length", withField("Content-Length", undefined), atStart],
  ["length-invalid", "a negative length", withField("Content-Length", -5), atStart],
  [
    "length-mismatch",
    "a length too short",
    edited(resource, "Length: 5", "Length: 3"),
    (bytes) => atPayload(bytes) + 3,
  ],
  [
    "block-past-end",
    "a length past the file's end",
    edited(resource, "Length: 5", "Length: 99"),
    (bytes) => bytes.length,
  ],
  ["end-marker", "one CRLF after the block", resource.subarray(0, -2), afterPayload],
  ["end-marker", "three CRLFs after the block", edited(resource, /$/, "\r\n"), afterPayload],
  ["unexplained-bytes", "bytes after a record", Buffer.from("stray"), atStart],
  ["http-boundary", "an HTTP header with no end", made("x", { block: Buffer.from(`${HTTP}hello`) }), atBlock],
  [
    "http-boundary",
    "a response with no status line",
    made("x", { block: Buffer.from("<p>\r\n\r\n") }),
    atBlock,
  ],
  ["uri-only-association", "a request that names no response", made("x", { type: "request" }), atStart],
  [
    "uri-only-association",
    "a revisit with only a URI",
    withField("WARC-Payload-Digest", undefined, { type: "revisit" }),
    atStart,
  ],
  ["segments-incomplete", "a first segment alone", withField("WARC-Segment-Number", 1), atStart],
  ["truncated", "a capture cut short", withField("WARC-Truncated", "time"), atStart],
  [
    "revisit-unresolved",
    "a revisit of an absent payload",
    made("x", { type: "revisit", body: "other" }),
    atStart,
  ],
  [
    "revisit-mismatch",
    "a revisit of another payload",
    withField("WARC-Refers-To", "<urn:test:first>", { type: "revisit", body: "other" }),
    atStart,
  ],
  [
    "conversion-source-missing",
    "a conversion of an absent record",
    withField("WARC-Refers-To", "<urn:test:gone>", { type: "conversion" }),
    atStart,
  ],
  [
    "digest-algorithm-unknown",
    "a digest by an unknown algorithm",
    withField("WARC-Block-Digest", "crc:1234"),
    atBlock,
  ],
  [
    "digest-algorithm-unknown",
    "a digest with no label",
    withField("WARC-Payload-Digest", hashed("sha1", "hello")),
    atPayload,
  ],
  [
    "digest-scope-unknown",
    "a payload digest where there is no payload",
    made("x", { type: "warcinfo", block: Buffer.from("a: b") }),
    atBlock,
  ],
  [
    "digest-malformed",
    "a digest of the wrong length",
    withField("WARC-Block-Digest", `sha1:${hashed("sha256", "")}`),
    atBlock,
  ],
  [
    "digest-mismatch",
    "a changed payload",
    edited(made("x"), "hello", "hellO"),
    (bytes) => bytes.indexOf("hellO"),
  ],
  [
    "digest-mismatch",
    "a changed block",
    withField("WARC-Block-Digest", `sha1:${hashed("sha1", "")}`),
    atBlock,
  ],
  ["private-data", "a Cookie header", made("x", { type: "request", headers: { Cookie: "a=b" } }), atBlock],
  [
    "private-data",
    "an Authorization header",
    made("x", { type: "request", headers: { Authorization: "Basic x" } }),
    atBlock,
  ],
  ["private-data", "a password in the URI", made("x", { url: "https://a:b@example.org/" }), atStart],
];

describe("a stop", () => {
  it("is not raised by sound records", async () => {
    const request = withField("WARC-Concurrent-To", "<urn:test:first>", { type: "request" });
    const { summary, findings } = await review([[first, request]]);
    expect(findings).toEqual([]);
    expect(summary).toMatchObject({ records: 2, stops: 0, warnings: 0, verdict: "clean" });
  });

  describe.each([
    ["plain", (bytes) => bytes],
    ["gzipped", gzipSync],
  ])("in a %s WARC", (_, pack) => {
    it.each(PLANTED)("%s is raised by %s, at its offset", async (code, _, bytes, at) => {
      const { stops, summary } = await review([[pack(first), pack(bytes)]]);
      const offset = first.length + at(bytes);
      expect(stops).toContainEqual({
        code,
        severity: "stop",
        message: expect.any(String),
        layer: "unpacked-file",
        offset,
      });
      expect(summary).toMatchObject({ verdict: "stop", stops: stops.length });
    });
  });

  it("gzip-damaged points to the member, and the next one is read", async () => {
    const members = [first, made("x"), made("last")].map((bytes) => gzipSync(bytes));
    members[1][members[1].length - 8] ^= 1;
    const { stops, entries } = await review([members]);
    expect(stops).toMatchObject([
      { code: "gzip-damaged", layer: "compressed-file", offset: members[0].length },
    ]);
    expect(stops[0].message).toMatch(/cannot be trusted: gzip member fails its checksum$/);
    expect(entries.map(({ findings }) => findings.length)).toEqual([0, 1, 0]);
  });

  it("zip-damaged points to the end of a cut WACZ, whose records are still read", async () => {
    const whole = await zip({ "archive/a.warc": first });
    const cut = whole.subarray(0, whole.indexOf("PK\x01\x02"));
    const { stops, summary } = await review([cut]);
    expect(stops).toMatchObject([{ code: "zip-damaged", layer: "zip", offset: cut.length }]);
    expect(summary.records).toBe(1);
  });

  it.each([undefined, /./])(
    "zip-damaged points to a member that fails its CRC-32 (deflating %s)",
    async (deflate) => {
      const whole = await zip({ "archive/a.warc": first }, { deflate });
      whole[whole.indexOf("PK\x01\x02") + 16] ^= 1;
      const { stops, summary } = await review([whole]);
      expect(stops).toMatchObject([
        { code: "zip-damaged", offset: 0, message: expect.stringContaining("CRC") },
      ]);
      expect(summary.records).toBe(1);
    },
  );

  it.each(["", "<html>", "\r\n"])("no-records is raised by a file that holds %j", async (text) => {
    const { stops, summary } = await review([Buffer.from(text)]);
    expect(stops.at(-1)).toMatchObject({ code: "no-records", offset: 0 });
    expect(summary.records).toBe(0);
  });

  it("has its fault planted above, whatever its code", () => {
    const tested = new Set([...PLANTED.map(([code]) => code), "gzip-damaged", "zip-damaged", "no-records"]);
    expect(new Set(Object.keys(SEVERITIES).filter((code) => SEVERITIES[code] === "stop"))).toEqual(tested);
  });
});

describe("after a wrong length", () => {
  const short = edited(resource, "Length: 5", "Length: 3");

  it("the next WARC line is not hunted for", async () => {
    const { entries, stops } = await review([[short, first]]);
    expect(entries).toHaveLength(1);
    expect(stops.at(-1).message).toContain(`the ${6 + first.length} bytes`);
  });

  it("reading goes on at the next gzip member, and not within the same one", async () => {
    const { entries } = await review([[gzipSync(Buffer.concat([short, made("hidden")])), gzipSync(first)]]);
    expect(entries.map(({ record_id }) => record_id)).toEqual(["urn:test:x", "urn:test:first"]);
  });
});
