import { expect, it } from "vitest";
import { corpusFile, expectedOf } from "../support/corpus.js";
import { describeWith } from "../support/needs.js";
import { review } from "./review.js";

const FRAMING = /^(.*-damaged|unexplained-bytes|header-.*|length-.*|block-past-end|end-marker)$/;
const MALFORMED = {
  "webrecorder-2017-bad-length.warc": ["length-mismatch", "unexplained-bytes"],
  "wget-1.20-truncated.warc.gz": ["gzip-damaged", "block-past-end"],
  "heritrix-2014-not-modified.warc.gz": ["end-marker"],
  "ia-2013-original.warc.gz": ["end-marker"],
  "ia-2013-revisit-other-url.warc.gz": ["end-marker"],
  "py-wacz-0.4-no-pages.wacz": Array(8).fill(["header-line-ending", "end-marker"]).flat(),
};
/** Written by hand, and with the block's digest given for the payload. */
const WRONG_DIGESTS = [
  "py-wacz-0.4-no-pages.wacz",
  "clueweb09-japanese.warc.gz",
  "webrecorder-2017-bad-length.warc",
];

describeWith(["corpus"], "the ledger of real archives", () => {
  it("counts the records of each, and finds the framing faults of the malformed ones only", async () => {
    for (const [name, expected] of expectedOf(["warc", "arc", "wacz", "multi-wacz"])) {
      const { summary, codes } = await review([corpusFile(name)]);
      const isSound = expected.well_formed ?? Object.keys(expected.warc_problems ?? {}).length === 0;
      expect(name in MALFORMED, name).toBe(!isSound);
      expect(
        codes.filter((code) => FRAMING.test(code)),
        name,
      ).toEqual(MALFORMED[name] ?? []);
      expect(codes.includes("digest-mismatch"), name).toBe(WRONG_DIGESTS.includes(name));
      expect(codes, name).not.toContain("http-boundary");
      expect(summary.files[0].digest, name).toBe(`sha256:${expected.sha256}`);
      const stopsEarly = codes.includes("unexplained-bytes");
      expect(summary.types, name).toEqual(stopsEarly ? { response: 1, warcinfo: 2 } : expected.records);
    }
  });

  it.each([
    ["heritrix-2014-data-gov-uk-revisits.warc.gz", "heritrix-2014-data-gov-uk.warc.gz", 55],
    ["ia-2013-revisit-other-url.warc.gz", "ia-2013-original.warc.gz", 1],
  ])("resolves the revisits of %s only beside %s", async (revisits, originals, count) => {
    const unresolved = async (...names) =>
      (await review(names.map(corpusFile))).codes.filter((code) => code === "revisit-unresolved").length;
    expect(await unresolved(revisits)).toBe(count);
    expect(await unresolved(revisits, originals)).toBe(0);
    expect(await unresolved(originals, revisits)).toBe(0);
  });

  it.each([
    ["wget-mixed-sites.warc.gz", "digest-of-chunks"],
    ["pywb-2014-iana.warc.gz", "http-header-open"],
    ["clueweb09-japanese.warc.gz", "date-invalid"],
    ["wabac-2020-odd-request.warc", "http-start-line"],
    ["scoop-whole-file-gzip.warc.gz", "shared-member"],
    ["awp-0.10-warc-removed.wacz", "no-records"],
  ])("finds in %s what is odd about it: %s", async (name, code) => {
    expect((await review([corpusFile(name)])).codes).toContain(code);
  });
});
