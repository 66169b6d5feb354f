import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { keyRanges } from "../../shared/formats/url-key.ts";
import { EVERYTHING } from "../../shared/model/scope.ts";
import { readerOfFiles } from "../support/reading.js";
import { codesOf } from "../support/receipt.js";
import { page, pageList, wacz, warc } from "../support/wacz.js";

const URLS = ["https://a.example/1", "https://a.example/2", "https://a.example/3"];
const pages = URLS.map((url) => ({ url, html: page("Title", "common") }));
const { bytes, lines, offsets } = warc(pages);
const fieldsOf = (line) => JSON.parse(line.slice(line.indexOf("{")));
const edited = (change) =>
  lines.map((line) => line.replace(/\{.*/, JSON.stringify(change(fieldsOf(line))))).join("\n");
const read = readerOfFiles();
const withIndex = (members, options) =>
  read(
    wacz(
      { pages, members: { "archive/data.warc.gz": bytes, "indexes/index.cdxj": undefined, ...members } },
      options,
    ),
  );

async function capturesOf({ home, id }) {
  const captures = [];
  const query = { ranges: keyRanges("a.example", "host"), crawl: id };
  for await (const capture of home.carrel.index.captures(EVERYTHING, query)) captures.push(capture);
  return captures;
}

describe("an index", () => {
  const classic = lines
    .map(fieldsOf)
    .map((f) => `- 20240301100000 ${f.url} text/html 200 X - - ${f.length} ${f.offset} ${f.filename}`);
  it.each(
    Object.entries({
      "in many gzip members": {
        "indexes/index.cdx.gz": Buffer.concat(lines.map((line) => gzipSync(`${line}\n`))),
        "indexes/index.idx": "!meta 0 {}\n",
      },
      "in several files, unsorted": {
        "indexes/b.cdx": `${lines[2]}\n${lines[0]}`,
        "indexes/a.cdxj": lines[1],
      },
      "with numbers as strings": {
        "indexes/index.cdxj": edited((f) => ({
          ...f,
          offset: `${f.offset}`,
          length: `${f.length}`,
          status: "200",
        })),
      },
      "with keys of another family": {
        "indexes/index.cdxj": lines.map((line) => line.replace(/^\S+/, "who knows")).join("\n"),
      },
      "saved on Windows": { "indexes/index.cdxj": `\ufeff!meta 0 {}\r\n${lines.join("\r\n\r\n")}\r\n` },
      "in the classic format": { "indexes/index.cdx": ` CDX N b a m s k r M S V g\n${classic.join("\n")}` },
    }),
  )("%s is used as it is", async (_, members) => {
    const crawl = await withIndex(members);
    expect((await crawl.urls("common")).sort()).toEqual(URLS);
    expect(crawl).toMatchObject({ captures: 3, warnings: [], receipt: { cdx: { lines: 3, scanned: 0 } } });
    expect((await capturesOf(crawl)).map(({ key, status, record }) => [key, status, record.offset])).toEqual(
      offsets.map((offset, i) => [`example,a)/${i + 1}`, 200, offset]),
    );
  });

  it.each([
    ["absent", {}, ["no-index"]],
    ["empty", { "indexes/index.cdxj": "" }, []],
    [
      "off by some bytes",
      { "indexes/index.cdxj": edited((f) => ({ ...f, offset: f.offset + 7 })) },
      ["wrong-index"],
    ],
    [
      "pointing at other records",
      { "indexes/index.cdxj": edited((f) => ({ ...f, offset: 0, length: offsets[1] })) },
      ["wrong-index"],
    ],
    [
      "short in its lengths",
      { "indexes/index.cdxj": edited((f) => ({ ...f, length: 99 })) },
      ["wrong-index"],
    ],
    [
      "pointing past the end",
      { "indexes/index.cdxj": edited((f) => ({ ...f, offset: 1e9 })) },
      ["wrong-index"],
    ],
    ["without lengths", { "indexes/index.cdxj": edited((f) => ({ ...f, length: undefined })) }, []],
    [
      "naming another WARC",
      { "indexes/index.cdxj": edited((f) => ({ ...f, filename: "x.warc.gz" })) },
      ["missing-warc"],
    ],
    ["cut short", { "indexes/index.cdx.gz": gzipSync(lines.join("\n")).subarray(0, 150) }, ["bad-index"]],
    [
      "for a WARC that is gzipped whole",
      {
        "indexes/index.cdxj": lines.join("\n"),
        "archive/data.warc.gz": gzipSync(warc(pages, { gzip: false }).bytes),
      },
      ["wrong-index"],
    ],
  ])("that is %s loses no page", async (_, members, codes) => {
    const crawl = await withIndex(members);
    expect((await crawl.urls("common")).sort()).toEqual(URLS);
    expect(codesOf(crawl)).toEqual(codes);
    const isInPlace = !members["archive/data.warc.gz"];
    expect((await capturesOf(crawl)).map(({ record }) => record?.offset)).toEqual(
      offsets.map((offset) => (isInPlace ? offset : undefined)),
    );
    expect(crawl.receipt.replay.copied).toEqual(isInPlace ? undefined : ["archive/data.warc.gz"]);
  });

  it("that leaves out a listed page does not hide it", async () => {
    const list = pageList(URLS.map((url) => ({ url, title: "Title" })));
    const crawl = await withIndex({ "indexes/index.cdxj": lines[0], "pages/pages.jsonl": list });
    expect((await crawl.urls("common")).sort()).toEqual(URLS);
    expect(crawl.receipt).toMatchObject({ cdx: { lines: 1, scanned: 2 }, replay: { possible: true } });
  });

  it("with one bad line names its byte, and the page is found in the WARC", async () => {
    const crawl = await withIndex({
      "indexes/index.cdxj": [lines[0], lines[1].slice(0, 60), lines[2]].join("\n"),
    });
    expect((await crawl.urls("common")).sort()).toEqual(URLS);
    expect(crawl.warnings).toMatchObject([
      { code: "bad-index-line", member: "indexes/index.cdxj", offset: lines[0].length + 1 },
    ]);
    expect(crawl.receipt.cdx).toEqual({ lines: 3, repeated: 0, unreadable: 1, scanned: 1 });
  });

  it("counts identical lines once, and keeps captures of one URL apart to the millisecond", async () => {
    const times = ["2024-03-01T10:00:00.100Z", "2024-03-01T10:00:00.900Z"];
    const twice = times.map((ts, i) => ({ url: URLS[0], ts, html: page("T", `common word${i}`) }));
    const made = warc(twice);
    const members = {
      "archive/data.warc.gz": made.bytes,
      "indexes/index.cdxj": [...made.lines, made.lines[0]].join("\n"),
    };
    const crawl = await read(wacz({ pages: twice, members }));
    expect(crawl).toMatchObject({ pages: 2, captures: 2, receipt: { cdx: { lines: 3, repeated: 1 } } });
    expect(await crawl.find("common")).toMatchObject([{ captures: 2 }]);
    expect(await crawl.find("word1")).toMatchObject([{ timestamp: times[1], captures: 1 }]);
  });

  it.each([
    ["from the index", {}],
    ["from a scan", { "indexes/index.cdxj": undefined }],
  ])("keys a POST by its body, %s", async (_, members) => {
    const records = [
      { url: URLS[0], html: page("Answer", "posted"), cdx: { method: "POST", requestBody: "q=tide" } },
      {
        url: URLS[0],
        type: "request",
        method: "POST",
        mime: "application/x-www-form-urlencoded",
        body: "q=tide",
      },
    ];
    const crawl = await read(wacz({ records, members }));
    expect(await capturesOf(crawl)).toMatchObject([
      { key: "example,a)/1?__wb_method=post&q=tide", method: "POST" },
    ]);
    expect(crawl.receipt.unlisted.leftOut).toEqual({ "not-get": 1 });
  });
});

describe("a WARC", () => {
  const odd = [
    { url: URLS[0], html: page("T", "common"), version: "0.17", warc: { "WARC-Target-URI": `<${URLS[0]}>` } },
    { url: URLS[1], html: page("T", "common"), version: "1.0", eol: "\n" },
    { url: URLS[2], html: page("T", "common"), type: "resource" },
  ];
  it.each([
    [true, true],
    [true, false],
    [false, true],
    [false, false],
  ])(
    "with brackets, LF ends, old versions and resources reads (gzipped %s, indexed %s)",
    async (gzip, indexed) => {
      const made = warc(odd, { gzip, filename: "data.warc" });
      const index = indexed ? made.lines.join("\n") : undefined;
      const crawl = await withIndex({
        "archive/data.warc.gz": undefined,
        "archive/data.warc": made.bytes,
        "indexes/index.cdxj": index,
      });
      expect((await crawl.urls("common")).sort()).toEqual(URLS);
      expect(codesOf(crawl)).toEqual(indexed ? [] : ["no-index"]);
    },
  );

  it("keeps an impossible date as written, and flags it", async () => {
    const records = [{ ...pages[0], ts: "2008-10-294T11:05:20-0700" }];
    const crawl = await read(wacz({ records, members: { "indexes/index.cdxj": undefined } }));
    expect(await capturesOf(crawl)).toMatchObject([
      { dateAsWritten: records[0].ts, timestamp: "2008-10-01T00:00:00.000Z" },
    ]);
    expect(codesOf(crawl)).toContain("impossible-date");
    expect(await crawl.urls("common")).toEqual([URLS[0]]);
  });

  it.each([
    ["through its index", lines.join("\n")],
    ["by a scan", undefined],
  ])("with one damaged record gives the others %s, and its offset", async (_, index) => {
    const damaged = Buffer.from(bytes);
    damaged[offsets[2] - 6] ^= 0xff;
    const crawl = await withIndex({ "archive/data.warc.gz": damaged, "indexes/index.cdxj": index });
    expect((await crawl.urls("common")).sort()).toEqual([URLS[0], URLS[2]]);
    expect(crawl.warnings).toContainEqual(
      expect.objectContaining({ member: "archive/data.warc.gz", offset: offsets[1] }),
    );
  });
});
