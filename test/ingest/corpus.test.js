import { afterAll, beforeAll, expect, it } from "vitest";
import { advance, newRun } from "../../shared/fixity/run.ts";
import { EVERYTHING } from "../../shared/model/scope.ts";
import { corpusFile, expectedOf } from "../support/corpus.js";
import { ENGINES } from "../support/engines.js";
import { testHome } from "../support/home.js";
import { worded, wordsStored } from "../support/messages.js";
import { describeWith } from "../support/needs.js";
import { codesOf, expectReceiptToAddUp } from "../support/receipt.js";

/** Their page list is inside the manifest, which expected.json does not count. */
const DRAFTS = ["py-wacz-draft-inline-pages.wacz", "py-wacz-draft-yaml.wacz"];
const NOT_IN_PLACE = ["awp-0.10-warc-removed.wacz", "handmade-pdf-deflated.wacz"];
const WARNINGS = {
  "awp-0.10-pages-removed.wacz": ["missing-member"],
  "awp-0.10-warc-removed.wacz": ["missing-member", "missing-warc", "no-warc"],
  "handmade-pdf-deflated.wacz": ["deflated-warc", "no-index"],
  "wacksy-alpha.wacz": ["missing-warc"],
};

for (const engine of ENGINES) {
  describeWith(["corpus", ...engine.needs], `real WACZs on ${engine.name}`, () => {
    const files = expectedOf(["wacz", "multi-wacz"]);
    let home;
    const crawlOf = (name) => home.carrel.catalog.crawlAt(`corpus/${name}`);
    const searchIn = async (name, q) => home.search(q, { filters: { crawl: [(await crawlOf(name)).id] } });

    beforeAll(async () => {
      home = await testHome({ engine });
      for (const [name] of files) await home.drop(`corpus/${name}`, corpusFile(name));
      await home.settle();
    }, 600_000);
    afterAll(() => home.close());

    it.each(files.filter(([name]) => name !== "py-wacz-invalid.wacz"))(
      "%s gives its probes, its provenance and a receipt that adds up",
      async (name, expected) => {
        const crawl = await crawlOf(name);
        expect(crawl).toMatchObject({ status: "indexed", sha256: expected.sha256 });
        for (const { url, word } of expected.probes) {
          expect((await searchIn(name, word)).results.map((result) => result.url)).toContain(url);
        }

        const { provenance, receipt } = crawl;
        const stated = (fact) => (provenance.from[fact] === "manifest" ? provenance[fact] : null);
        expect(stated("software")).toBe(expected.software);
        expect(stated("waczVersion")).toBe(expected.wacz_version);
        expect(stated("created")).toBe(expected.created && new Date(expected.created).toISOString());
        expect(stated("title")).toBe(DRAFTS.includes(name) ? "Example Collection" : expected.title);
        expect(provenance.signature).toBe(expected.signature);
        expect(provenance.warcinfo.length > 0).toBe(expected.records.warcinfo > 0);

        expect(receipt.cdx.lines).toBe(expected.cdx_lines);
        expect(receipt.listed.entries).toBe(DRAFTS.includes(name) ? 1 : expected.pages);
        expectReceiptToAddUp(crawl);
        expect((await searchIn(name, `crawl:${crawl.id}`)).total).toBe(crawl.pages);
        let captures = 0;
        const all = { ranges: [{ from: "", to: "\x7f" }], crawl: crawl.id };
        for await (const _ of home.carrel.index.captures(EVERYTHING, all)) captures++;
        expect(captures).toBe(expected.cdx_lines || 1);
        expect(codesOf(crawl)).toEqual(WARNINGS[name] ?? []);
        expect(receipt.replay.possible).toBe(!NOT_IN_PLACE.includes(name));
      },
    );

    it("fails a ZIP that holds no archive, and says so", async () => {
      const { status, error } = await crawlOf("py-wacz-invalid.wacz");
      expect(status).toBe("failed");
      expect(worded(error)).toMatchObject({
        passing: false,
        message: expect.stringContaining("holds no web archive"),
      });
    });

    it("leaves no sentence of Carrel's in the catalog, even after a deep audit", async () => {
      const { catalog } = home.carrel;
      const run = newRun(await catalog.crawls(), { by: "ann", deep: true });
      await advance(home.carrel, run, { deadline: Number.POSITIVE_INFINITY });
      await home.settle();
      expect(await wordsStored(catalog)).toEqual({
        sentences: [],
        codes: expect.arrayContaining(["missing-warc", "js-wacz-hash", "replay-deflated"]),
      });
    });

    it.each([
      ["browsertrix-2023-pdf-signed.wacz", "supervisors resolution whereas"],
      ["handmade-pdf-deflated.wacz", "zanzibar"],
    ])("reads the text of the PDF in %s", async (name, q) => {
      expect((await searchIn(name, q)).results).toMatchObject([{ type: "pdf" }]);
    });

    it("finds all four pages of a crawl in which three are revisits", async () => {
      const { total, results } = await searchIn("awp-0.9-revisit-pages.wacz", "illustrative");
      expect(total).toBe(4);
      expect(results.at(-1).status).toBe(404);
    });

    it("gives revisits that the list has no text for the text of their original", async () => {
      const { results } = await searchIn("awp-express-iana.wacz", '"global coordination of the DNS Root"');
      expect(results).toContainEqual(
        expect.objectContaining({
          url: "https://www.iana.org/",
          title: "Internet Assigned Numbers Authority",
          captures: 7,
        }),
      );
    });

    it("files Scoop's attachments under the page that they show, never as pages", async () => {
      const { receipt } = await crawlOf("scoop-2023-signed.wacz");
      expect(receipt.attachments.map(({ page }) => page)).toEqual(Array(3).fill("https://example.com/"));
      expect((await searchIn("scoop-2023-signed.wacz", "illustrative")).results).toMatchObject([
        { url: "https://example.com/", title: "Example Domain", captures: 1 },
      ]);
      expect((await home.urls("illustrative")).filter((url) => url.startsWith("file:"))).toEqual([]);
    });
  });
}
