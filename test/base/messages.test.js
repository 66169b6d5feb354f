import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { BadInputError } from "../../shared/base/errors.ts";
import { english, msg } from "../../shared/base/messages.ts";
import { crawlJson } from "../../shared/model/crawl-json.ts";
import { auditedHome, flipped, KEY, PAGES, sample } from "../fixity/audits.js";
import { wordsStored } from "../support/messages.js";
import { wacz, warc, zip } from "../support/wacz.js";

it("words a cause within a message, and its place", () => {
  const cause = msg("rest-unreadable", { cause: msg("gzip-cut") });
  const error = new BadInputError(cause, { archive: "a.wacz", member: "data.warc.gz", offset: 0 });
  expect(english(JSON.parse(JSON.stringify(error.coded)))).toBe(
    "nothing after this record can be read: gzip member ends early (a.wacz, data.warc.gz, byte 0)",
  );
  expect(error.message).toBe(english(error.coded));
});

it("takes nothing in a value for a placeholder, and keeps a value short", () => {
  expect(english(msg("at-url", { cause: "{url} $&", url: "x".repeat(5000) }))).toBe(
    `{url} $&, at ${"x".repeat(1000)}`,
  );
});

it("shows a code that a later Carrel stored as it is", () => {
  expect(english({ code: "new", values: { n: 1 } })).toBe('{"code":"new","values":{"n":1}}');
});

it("stores no sentence of Carrel's for damaged files, and gives English in JSON", async () => {
  const home = await auditedHome();
  const { bytes, records, warcAt } = await sample();
  const plain = warc(PAGES, { gzip: false }).bytes;
  const holding = (members) => wacz({ pages: PAGES, members });
  const damaged = {
    "empty.wacz": "",
    "html.wacz": "<html>",
    "text.warc": "no record",
    "document.wacz": zip({ "word/document.xml": "<w/>" }),
    "cut.wacz": bytes.subarray(0, warcAt + records.offsets[2] + 30),
    "flipped.wacz": flipped(bytes, warcAt + records.offsets[1] + 60),
    "manifest.wacz": holding({ "datapackage.json": "{" }),
    "index.wacz": holding({ "indexes/index.cdxj": "junk\n".repeat(30) }),
    "list.wacz": holding({ "pages/pages.jsonl": 'junk\n{"url":"https://a.example/absent"}\n' }),
    "no-warc.wacz": holding({ "archive/data.warc.gz": undefined }),
    "signed.wacz": holding({ "datapackage-digest.json": '{"signedData":{"signature":"AA"}}' }),
    "inner.wacz": zip({ "a.wacz": "junk", "b.wacz": bytes }),
    "whole.warc.gz": gzipSync(plain.toString("latin1").replace("common", "COMMON")),
    "cut.warc": plain.subarray(0, -50),
  };
  for (const [name, content] of Object.entries(damaged)) await home.drop(`c/${name}`, content);
  for (const key of [KEY, "c/copy.wacz"]) await home.add(key, bytes);
  await home.settle();
  await home.run(...Object.keys(damaged).map((name) => ({ kind: "ingest", key: `c/${name}`, whole: true })));
  for (const name of Object.keys(damaged)) await home.audit(`c/${name}`, { deep: true });
  await home.put("c/copy.wacz", flipped(bytes, warcAt + 60));
  await home.audit("c/copy.wacz");
  await home.erase(KEY);
  await home.audit(KEY);

  const { catalog } = home.carrel;
  expect(await wordsStored(catalog)).toEqual({
    sentences: [],
    codes: expect.arrayContaining([
      ...["not-wacz", "truncated", "more-of-this-kind", "replay-shared-member"],
      ...["signature-broken", "bytes-changed", "past-file", "perhaps-moved"],
    ]),
  });
  const shown = (await catalog.crawls()).map(crawlJson);
  expect(JSON.stringify(shown)).not.toMatch(/"(message|error|reason)":\{|"notes":\[\{/);
  expect(shown.find(({ key }) => key === "c/empty.wacz").error).toBe(
    "not a WACZ, which is a ZIP: the file is empty (c/empty.wacz)",
  );
});
