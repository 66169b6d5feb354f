import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { crawlerLayout, HARBOUR, layoutOf2021 } from "../support/layouts.js";
import { worded } from "../support/messages.js";
import { readerOfFiles } from "../support/reading.js";
import { codesOf } from "../support/receipt.js";
import { page, wacz, waczMembers, warc, zip } from "../support/wacz.js";

const A = "https://a.example/";
const B = "https://b.example/";
const pages = [
  { url: A, html: page("A", "common alpha") },
  { url: B, html: page("B", "common beta") },
];
const read = readerOfFiles();
const found = async (crawl) => (await crawl.urls("common")).sort();

describe("a package", () => {
  it.each([
    ["ZIP64 fields", { zip64: true }],
    ["data descriptors", { descriptors: true }],
    ["a deflated index, page list and manifest", { deflate: /json|cdx/ }],
  ])("with %s reads like any other", async (_, options) => {
    const crawl = await read(wacz({ pages }, options), "Upper.WACZ");
    expect(await found(crawl)).toEqual([A, B]);
    expect(crawl).toMatchObject({ warnings: [], receipt: { replay: { possible: true } } });
  });

  it("of version 1.2 gives its home page", async () => {
    const manifest = { profile: "wacz", wacz_version: undefined, home: { url: B }, title: "Two" };
    expect((await read(wacz({ pages, manifest }))).provenance).toMatchObject({
      mainPageUrl: B,
      title: "Two",
    });
  });

  it("that was unzipped and zipped again keeps its pages and provenance", async () => {
    const inFolder = Object.entries(waczMembers({ pages })).flatMap(([name, content]) => [
      [`My crawl/${name}`, content],
      [`__MACOSX/My crawl/${name.replace(/[^/]+$/, "._$&")}`, "\0\x05\x16\x07"],
    ]);
    const crawl = await read(
      zip({ ...Object.fromEntries(inFolder), "My crawl/.DS_Store": "x" }, { deflate: /./ }),
    );
    expect(await found(crawl)).toEqual([A, B]);
    expect(crawl).toMatchObject({ captures: 2, provenance: { software: "Carrel tests" } });
    expect(codesOf(crawl)).toEqual(["deflated-warc"]);
    expect(crawl.receipt.replay.possible).toBe(false);
  });

  it.each([
    ["stored", undefined, true],
    ["deflated", /./, false],
  ])("reads the %s WACZs inside it", async (_, deflate, possible) => {
    const inner = {
      "a.wacz": await wacz({ pages: [pages[0]] }),
      "b.wacz": await wacz({ pages: [pages[1]] }),
    };
    const crawl = await read(zip({ ...inner, "datapackage.json": "{}" }, { deflate }));
    expect(await found(crawl)).toEqual([A, B]);
    expect(crawl).toMatchObject({ packages: ["a.wacz", "b.wacz"], receipt: { replay: { possible } } });
  });

  it("skips an inner WACZ that is no ZIP or lies too deep, and reads the rest", async () => {
    let deep = await wacz({ pages: [pages[1]] });
    for (let depth = 0; depth < 3; depth++) deep = await zip({ "in.wacz": deep });
    const crawl = await read(
      zip({ "a.wacz": await wacz({ pages: [pages[0]] }), "bad.wacz": "text", "deep.wacz": deep }),
    );
    expect(await found(crawl)).toEqual([A]);
    expect(crawl.warnings.map(({ message }) => worded(message))).toEqual([
      "not a WACZ, which is a ZIP: the file does not start as a ZIP does (bad.wacz)",
      "WACZs are nested more than 3 deep (deep.wacz!/in.wacz!/in.wacz!/in.wacz)",
    ]);
  });

  it("treats a member named like a path outside it as any other name", async () => {
    const members = { "archive/data.warc.gz": undefined, "zz/zz/data.warc.gz": warc(pages).bytes };
    const bytes = (await wacz({ pages, members })).toString("latin1").replaceAll("zz/zz/", "../../");
    expect(await found(await read(Buffer.from(bytes, "latin1")))).toEqual([A, B]);
  });

  it("keeps its pages when the manifest is not JSON", async () => {
    const crawl = await read(wacz({ pages, members: { "datapackage.json": "{oops" } }));
    expect(await found(crawl)).toEqual([A, B]);
    expect(crawl.warnings).toMatchObject([{ code: "bad-manifest", member: "datapackage.json" }]);
  });

  it.each([
    ["Browsertrix Crawler 1.x", crawlerLayout],
    ["2021", layoutOf2021],
    ["2021 whose index leaves out the text", () => layoutOf2021({ textIndexed: false })],
  ])("of %s takes its text from the rendered-text record", async (_, build) => {
    const crawl = await read(build());
    expect(await crawl.urls("lighthouse")).toEqual([HARBOUR]);
    expect(crawl).toMatchObject({
      pages: 1,
      warnings: [],
      receipt: { textFrom: { "text-record": 1 }, replay: { possible: true } },
    });
  });
});

describe("a file that is cut short", () => {
  const many = Array.from({ length: 6 }, (_, i) => ({ url: `${A}${i}`, html: page(`P${i}`, "common") }));

  it.each([{}, { descriptors: true }, { descriptors: true, zip64: true }])(
    "keeps the pages before the cut and names the place (%o)",
    async (options) => {
      const { bytes, offsets } = warc(many);
      const whole = await zip({ "datapackage.json": "{}", "archive/data.warc.gz": bytes }, options);
      const crawl = await read(whole.subarray(0, whole.indexOf(bytes) + offsets[4] + 50));
      expect(await found(crawl)).toEqual(many.slice(0, 4).map(({ url }) => url));
      expect(codesOf(crawl)).toContain("truncated");
      expect(crawl.warnings).toContainEqual(
        expect.objectContaining({ code: "damaged-warc", member: "archive/data.warc.gz", offset: offsets[4] }),
      );
    },
  );

  it("keeps the whole inner WACZs of a multi-WACZ, and what there is of the last", async () => {
    const last = await wacz({ pages: [pages[1]] });
    const whole = await zip(
      { "a.wacz": await wacz({ pages: [pages[0]] }), "b.wacz": last },
      { descriptors: true },
    );
    expect(await found(await read(whole.subarray(0, whole.indexOf(last) + last.length - 400)))).toEqual([
      A,
      B,
    ]);
  });
});

describe("something that is no archive", () => {
  it.each([
    ["", "is empty"],
    ["<html>403 Forbidden</html>", "is HTML or XML"],
    [gzipSync("WARC/1.0"), "is gzip"],
    ["version https://git-lfs.github.com/spec/v1\n", "is a Git LFS pointer"],
    [zip({ "word/document.xml": "<w/>" }), "holds no web archive"],
  ])("fails once, with its cause (%#)", async (bytes, cause) => {
    const { home, status, error, updated, source } = await read(bytes);
    expect(status).toBe("failed");
    expect(worded(error.message)).toContain(cause);
    expect(worded(error.message)).toContain(source.key);
    home.jobs.push({ kind: "sweep" }, { kind: "ingest", key: source.key });
    await home.settle();
    expect((await home.carrel.catalog.crawlAt(source.key)).updated).toBe(updated);
  });
});
