import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { describeWith } from "../support/needs.js";
import { sha256, wacz, waczMembers, warc, zip } from "../support/wacz.js";
import { auditedHome, flipped, KEY, membersIn, PAGES, sample, URLS, urlsIn } from "./audits.js";

const { bytes, members, index, records, warcAt } = await sample();
const WARC = "archive/data.warc.gz";
const STORES = [
  ["a folder", [], undefined],
  ["a bucket", ["s3"], {}],
];

for (const [name, needs, bucket] of STORES) {
  describeWith(needs, `an audit in ${name}`, () => {
    async function after(change) {
      const home = await auditedHome({ bucket });
      await home.add(KEY, bytes);
      await (change ? home.put(KEY, change) : home.erase(KEY));
      return home.audit();
    }

    it("passes a file that was written again with the same bytes", async () => {
      expect(await after(bytes)).toMatchObject({
        result: "OK",
        damage: [],
        found: { sha256: sha256(bytes) },
      });
    });

    it("names the record and URL that a flipped byte has hurt, and does not blame the depositor", async () => {
      const found = await after(flipped(bytes, warcAt + records.offsets[1] + 30));
      expect(found.damage).toMatchObject([
        { member: WARC, offset: records.offsets[1], url: URLS[1] },
        { member: WARC },
      ]);
      expect(found.fixity).toMatchObject({
        result: "MODIFIED",
        package: "ok",
        baseline: { sha256: sha256(bytes) },
      });
    });

    it("names the index, and no page, when a byte of that is flipped", async () => {
      expect(await after(flipped(bytes, bytes.indexOf(index) + 5))).toMatchObject({
        result: "MODIFIED",
        damage: [{ member: "indexes/index.cdxj" }],
      });
    });

    it("says that the members are intact when the ZIP directory is hurt", async () => {
      const directory = bytes.indexOf("PK\x01\x02");
      // Its signature, the first member's size, its offset and its name.
      for (const at of [0, 21, 42, 50]) {
        const found = await after(flipped(bytes, directory + at));
        expect(found).toMatchObject({
          result: "MODIFIED",
          damage: [{ member: null, reason: expect.stringContaining("ZIP directory") }],
        });
      }
    });

    it("names what a truncated file has lost", async () => {
      const found = await after(bytes.subarray(0, warcAt + records.offsets[2] + 300));
      expect(found.result).toBe("MODIFIED");
      expect(membersIn(found)).toEqual([...Object.keys(members), null]);
      expect(found.damage[0]).toMatchObject({ offset: records.offsets[2], url: URLS[2] });
    });

    it("finds a deleted file missing", async () => {
      expect((await after()).result).toBe("MISSING");
    });

    it("finds both of two swapped files modified, though each is a sound WACZ", async () => {
      const home = await auditedHome({ bucket });
      const other = await wacz({ pages: PAGES.slice(1) });
      await home.add(KEY, bytes);
      await home.add("c/b.wacz", other);
      await Promise.all([home.add(KEY, other), home.drop("c/b.wacz", bytes)]);
      await home.settle();
      expect([(await home.audit()).result, (await home.audit("c/b.wacz")).result]).toEqual([
        "MODIFIED",
        "MODIFIED",
      ]);
    });
  });
}

describeWith(["s3"], "an audit in a versioned bucket", () => {
  it("gives the command that restores the version which matches the baseline", async () => {
    const home = await auditedHome({ bucket: { versioned: true } });
    const key = "c/it's.wacz";
    const { versionId } = (await home.add(key, bytes)).source;
    const bucket = home.carrel.archive.location.split("/")[2];
    const command = `aws s3api copy-object --bucket=${bucket} --key='web/c/it'\\''s.wacz' --copy-source='${bucket}/web/c/it'\\''s.wacz?versionId=${versionId}'`;
    await home.add(key, flipped(bytes, 100));
    expect(await home.audit(key)).toMatchObject({ result: "MODIFIED", restore: { versionId, command } });
    await home.erase(key);
    expect(await home.audit(key)).toMatchObject({ result: "MISSING", restore: { versionId } });
  });
});

describe("pinpointing", () => {
  it("never misses a flipped byte, nor blames a page that it did not hit", async () => {
    const home = await auditedHome();
    await home.add(KEY, bytes);
    const place = fc.integer({ min: 0, max: records.bytes.length - 1 });
    const property = fc.asyncProperty(place, async (at) => {
      await home.put(KEY, flipped(bytes, warcAt + at));
      const found = await home.audit();
      expect([found.result, membersIn(found)]).toEqual(["MODIFIED", [WARC]]);
      const hit = records.offsets.findLastIndex((offset) => offset <= at);
      const end = records.offsets[hit + 1] ?? records.bytes.length;
      // Nothing checks the rest of a gzip header, the padding of the last byte, or the stated length.
      const isCovered =
        at - records.offsets[hit] < 3 || (at - records.offsets[hit] >= 10 && at < end - 4 && at !== end - 9);
      expect(urlsIn(found)).toEqual(
        isCovered ? [URLS[hit]] : urlsIn(found).filter((url) => url === URLS[hit]),
      );
    });
    await fc.assert(property, { seed: 6, numRuns: 40, examples: [[0], [records.offsets[1]]] });
  });

  it("finds a changed word in an uncompressed WARC by its digest, across turns", async () => {
    const plain = await sample({ gzip: false });
    const home = await auditedHome();
    await home.add(KEY, plain.bytes);
    await home.put(KEY, flipped(plain.bytes, plain.bytes.indexOf(`common ${URLS[2]}`)));
    const found = await home.audit(KEY, { milliseconds: 0 });
    expect([urlsIn(found), found.turns > 2]).toEqual([[URLS[2]], true]);
  });

  it("goes through a deflated WARC in one go, however short the turn", async () => {
    const films = ["a", "b", "c"].map((name) => ({
      url: `https://a.example/${name}`,
      mime: "video/mp4",
      body: randomBytes(3 << 20),
    }));
    const wrong = { ...PAGES[1], warc: { "WARC-Payload-Digest": `sha256:${sha256("other")}` } };
    const home = await auditedHome();
    await home.add(KEY, wacz({ records: [...films, wrong, PAGES[2]] }, { deflate: /warc/ }));
    expect(urlsIn(await home.audit(KEY, { deep: true, milliseconds: 0 }))).toEqual([URLS[1]]);
  });

  it("tells members that were dropped or added from those that only moved", async () => {
    const home = await auditedHome();
    await home.add(KEY, bytes);
    await home.put(KEY, await zip({ "new.txt": "x", ...members, "pages/pages.jsonl": undefined }));
    expect(membersIn(await home.audit())).toEqual(["pages/pages.jsonl", "new.txt", null]);
  });

  it("checks a bare WARC too, which has no package to judge", async () => {
    const home = await auditedHome();
    const key = "c/a.warc.gz";
    expect((await home.add(key, records.bytes)).fixity).toMatchObject({ result: "OK", package: "unchecked" });
    await home.put(key, flipped(records.bytes, records.offsets[2] - 6));
    expect((await home.audit(key)).damage).toMatchObject([
      { member: null, offset: records.offsets[1], url: URLS[1] },
    ]);
  });

  it("names the hurt record of a WARC that was gzipped as a whole, and not the first", async () => {
    const home = await auditedHome();
    const key = "c/a.warc.gz";
    const whole = gzipSync(warc(PAGES, { gzip: false }).bytes, { level: 0 });
    await home.add(key, whole);
    await home.put(key, flipped(whole, whole.indexOf(`common ${URLS[1]}`)));
    expect((await home.audit(key)).damage.map(({ url, record }) => [url, Boolean(record)])).toEqual([
      [undefined, false],
      [URLS[1], true],
    ]);
  });

  it.each([
    ["a WARC", "put", "c/a.warc.gz", records.bytes, 0],
    ["a WARC", "add", "c/a.warc.gz", records.bytes, 0],
    ["a WACZ", "put", KEY, bytes, warcAt],
    ["a WACZ", "add", KEY, bytes, warcAt],
  ])(
    "names the captures cut from %s, whether or not it was indexed again (%s)",
    async (_, how, key, whole, start) => {
      const home = await auditedHome();
      await home.add(key, whole);
      await home[how](key, whole.subarray(0, start + records.offsets[1]));
      expect(urlsIn(await home.audit(key))).toEqual(URLS.slice(1));
    },
  );

  it("finds, only with deep, a record that was wrong before it was packaged", async () => {
    const wrong = warc([
      PAGES[0],
      { ...PAGES[1], warc: { "WARC-Payload-Digest": `sha256:${sha256("other")}` } },
    ]);
    const home = await auditedHome();
    await home.add(KEY, zip(waczMembers({ members: { [WARC]: wrong.bytes } })));
    expect((await home.audit()).damage).toEqual([]);
    expect(await home.audit(KEY, { deep: true })).toMatchObject({ result: "OK", damage: [{ url: URLS[1] }] });
  });
});
