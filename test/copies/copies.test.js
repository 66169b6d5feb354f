import { randomBytes } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { EVERYTHING } from "../../shared/access/scope.ts";
import { copyKeys } from "../../shared/copies/copy.ts";
import { makeCopy } from "../../shared/copies/copy-job.ts";
import { openRecord } from "../../shared/copies/open-record.ts";
import { replayState } from "../../shared/copies/replay-state.ts";
import { parseRecord } from "../../shared/formats/warc/record.ts";
import { runJob } from "../../shared/jobs/run-job.ts";
import { S3Store } from "../../shared/storage/s3-store.ts";
import { filePath } from "../../shared/web/addresses.ts";
import { indexIn, unzipped, warcioIndex } from "../packaging/build.js";
import { appsOf, linksIn, setCollection, textAt } from "../portal/sites.js";
import { testBucket } from "../support/buckets.js";
import { corpusFile, expectedOf } from "../support/corpus.js";
import { testHome } from "../support/home.js";
import { describeWith } from "../support/needs.js";
import { expectReceiptToAddUp } from "../support/receipt.js";
import { sha256, wacz, warc, zip } from "../support/wacz.js";
import { AWKWARD, recordsOf, urlOf } from "./files.js";

async function newHome() {
  const home = await testHome();
  onTestFinished(() => home.close());
  return home;
}
const stateOf = async ({ carrel }, crawl) => (await replayState(carrel, crawl)).state;
const copyOf = async ({ carrel }, crawl, variant) =>
  unzipped(await carrel.derived.get(copyKeys(crawl, variant).file));
const viewOf = (crawl, word) => `/view?crawl=${crawl.id}&ts=20240301100000&url=${urlOf(word)}`;
const otters = () => warc(recordsOf("otters")).bytes;

async function recordsIn({ carrel }, crawl) {
  const records = [];
  const all = { ranges: [{ from: "", to: "\x7f" }], crawl: crawl.id };
  for await (const capture of carrel.index.captures(EVERYTHING, all)) {
    const source = await openRecord(carrel, crawl, capture);
    records.push({ capture, record: source && parseRecord(await source.read(0, source.size)) });
  }
  return records;
}

async function copyPath(replay, crawl, word) {
  const [manifest] = linksIn(await textAt(replay, viewOf(crawl, word)), /replay\.json$/);
  return (await (await replay.request(manifest)).json()).resources[0].path;
}

async function keysUnder({ carrel }, prefix) {
  const keys = [];
  for await (const { key } of carrel.derived.list(prefix)) keys.push(key);
  return keys;
}

describe("an access copy", () => {
  it.each(AWKWARD)(
    "stands in for $name, which is searchable and untouched",
    async ({ name, word, bytes }) => {
      const home = await newHome();
      const original = await bytes();
      const crawl = await home.add(`c/${name}`, original);
      expectReceiptToAddUp(crawl);
      expect(await home.urls(word)).toEqual([urlOf(word)]);
      expect(await stateOf(home, crawl)).toBe("copy");
      const members = await copyOf(home, crawl);
      const [member] = Object.keys(members);
      expect(indexIn(members)).toEqual(await warcioIndex(member.slice(8), members[member]));
      expect(JSON.parse(members["datapackage.json"])).toMatchObject({
        title: `Access copy of ${name}`,
        accessCopy: { crawl: crawl.id, revision: crawl.revision },
      });
      expect((await recordsIn(home, crawl)).map(({ record }) => record.body.toString())).toEqual([
        expect.stringContaining(`All about ${word}`),
        expect.stringContaining("color"),
      ]);
      const download = await appsOf(home.carrel, "loopback").replay.request(filePath(crawl));
      expect(sha256(Buffer.from(await download.arrayBuffer()))).toBe(sha256(original));
      expect(await keysUnder(home, "copies/")).toEqual([copyKeys(crawl).file]);
    },
  );

  it("is not made of a sound WACZ, whose records are read where they lie, nested or not", async () => {
    const home = await newHome();
    const sound = await wacz({ records: recordsOf("otters") });
    for (const [name, bytes] of Object.entries({ sound, multi: zip({ "a.wacz": sound }) })) {
      const crawl = await home.add(`c/${name}.wacz`, bytes);
      expect(await stateOf(home, crawl)).toBe("original");
      expect((await recordsIn(home, crawl)).map(({ record }) => record.contentType)).toContain("text/css");
    }
    expect(await keysUnder(home, "copies/")).toEqual([]);
  });

  it("finds records in a compressed index, answers to a POST among them", async () => {
    const home = await newHome();
    const url = "https://a.example/api?z=1";
    const posts = ["a=1", "a=2"].flatMap((body) => [
      { type: "request", method: "POST", url, mime: "application/x-www-form-urlencoded", body },
      { url, mime: "text/css", body },
    ]);
    const rest = Array.from({ length: 5001 }, (_, i) => ({
      url: `https://a.example/${i}`,
      mime: "text/css",
      body: `${i}`,
    }));
    const crawl = await home.add(
      "c/a.wacz",
      wacz({ records: [...posts, ...rest], members: { "indexes/index.cdxj": undefined } }, { deflate: /./ }),
    );
    const lines = indexIn(await copyOf(home, crawl));
    const bodies = [];
    for (const at of [0, 999, 1000, 5001, 5002]) {
      const from = lines[at].split(" ")[0];
      for await (const capture of home.carrel.index.captures(EVERYTHING, {
        ranges: [{ from, to: `${from} ` }],
      })) {
        const source = await openRecord(home.carrel, crawl, capture);
        const { body } = parseRecord(await source.read(0, source.size));
        if (capture.method) bodies.push(`${body}`);
        else bodies.push(capture.url === `https://a.example/${body}`);
      }
    }
    expect(bodies).toEqual([true, true, true, "a=1", "a=2"]);
  });

  it("is refused once, with the reason, where there is no record to copy", async () => {
    const home = await newHome();
    const crawl = await home.add(
      "c/a.wacz",
      wacz({ records: recordsOf("a"), members: { "archive/data.warc.gz": undefined } }),
    );
    expect(await replayState(home.carrel, crawl)).toEqual({
      state: "impossible",
      reason: "No access copy can be made, as there is no record to index.",
    });
  });

  it("is made again when deleted, under a new address, and the visitor is told meanwhile", async () => {
    const home = await newHome();
    const crawl = await home.add("c/a.warc.gz", otters());
    const { replay } = appsOf(home.carrel, "loopback");
    const before = await copyPath(replay, crawl, "otters");
    await rm(join(home.home, "derived/copies"), { recursive: true });
    const waiting = await replay.request(viewOf(crawl, "otters"));
    expect([waiting.status, await waiting.text()]).toEqual([503, expect.stringContaining("is being made")]);
    home.jobs.push({ kind: "sweep" });
    await home.settle();
    const after = await replay.request(await copyPath(replay, crawl, "otters"));
    expect(after.headers.get("Content-Disposition")).toContain("a.access-copy.wacz");
    expect((await replay.request(before)).status).toBe(410);
  });

  it("is as private as its original", async () => {
    const home = await newHome();
    const crawl = await home.add("c/a.warc.gz", otters());
    await setCollection(home.carrel, "c", { access: "private" });
    const path = await copyPath(appsOf(home.carrel, "staff").replay, crawl, "otters");
    const { replay } = appsOf(home.carrel, "public");
    for (const asked of [path, viewOf(crawl, "otters")])
      expect((await replay.request(asked)).status).toBe(404);
  });

  it("goes when its original is replaced or removed", async () => {
    const home = await newHome();
    await home.add("c/a.warc.gz", otters());
    await home.add("c/b.warc.gz", otters());
    const kept = await home.add("c/a.warc.gz", warc(recordsOf("herons")).bytes);
    await home.remove("c/b.warc.gz");
    home.jobs.push({ kind: "sweep" });
    await home.settle();
    expect(await keysUnder(home, "copies/")).toEqual([copyKeys(kept).file]);
  });

  it("can leave records out, beside the whole one", async () => {
    const home = await newHome();
    const crawl = await home.add("c/a.warc.gz", otters());
    const variant = { key: "less", keep: ({ url }) => url.endsWith(".css") };
    await makeCopy(home.carrel, crawl, variant, { deadline: Date.now() + 60_000 });
    expect(gunzipSync((await copyOf(home, crawl, variant))["archive/a.warc.gz"]).toString()).not.toContain(
      "All about",
    );
    expect(indexIn(await copyOf(home, crawl))).toHaveLength(2);
  });
});

describe("a bare file", () => {
  it("that is half copied waits, and a whole one does not", async () => {
    const home = await newHome();
    await home.add("c/other.warc.gz", otters());
    for (const [name, whole] of Object.entries({
      "a.warc.gz": otters(),
      "a.warc": warc(recordsOf("a"), { gzip: false }).bytes,
    })) {
      const statusWith = async (bytes) => {
        await writeFile(home.pathOf(`c/${name}`), bytes);
        home.jobs.push({ kind: "ingest", key: `c/${name}` });
        await home.settle();
        return (await home.carrel.catalog.crawlAt(`c/${name}`))?.status;
      };
      expect(await statusWith(whole.subarray(0, -30))).toBeUndefined();
      expect(await statusWith(whole)).toBe("indexed");
    }
  });

  it("that is no WARC fails with its cause", async () => {
    const { status, error } = await (await newHome()).add("c/a.warc", "<html>403</html>");
    expect([status, error.message]).toEqual(["failed", expect.stringContaining("not a WARC or ARC")]);
  });
});

for (const [where, needs] of Object.entries({ "in a folder": [], "on S3": ["s3"] })) {
  describeWith(needs, `a copy job ${where}`, () => {
    it("goes on after each step, after a lost turn and after its work files are lost", async () => {
      const home = await newHome();
      if (needs.length > 0) {
        const bucket = await testBucket({ versioned: true });
        onTestFinished(() => bucket.remove());
        home.carrel.derived = new S3Store(bucket.client, bucket.name, "derived/");
      }
      const { derived } = home.carrel;
      const films = [1, 2, 3, 4].map((i) => ({
        url: `https://a.example/${i}`,
        mime: "video/mp4",
        body: randomBytes(i << 20),
      }));
      const { bytes } = warc([...films, ...recordsOf("otters")], { gzip: false });
      const crawl = await home.add("c/a.warc", bytes);
      await derived.deleteAll("copies/");
      const cursorKey = `${copyKeys(crawl).work}cursor.json`;
      let turns = 0;
      for (home.jobs.push({ kind: "copy", key: "c/a.warc" }); home.jobs[0]?.kind === "copy"; turns++) {
        expect(await stateOf(home, crawl)).toBe("preparing");
        const before = await derived.get(cursorKey);
        await runJob(home.carrel, home.jobs.shift(), { deadline: 0 });
        if (turns === 1) await derived.deleteAll(`${copyKeys(crawl).work}0-`);
        if (turns === 7) await derived.put(cursorKey, before);
      }
      expect(turns).toBeGreaterThan(12);
      expect(home.jobs).toEqual([{ kind: "thumbnail", key: "c/a.warc" }]);
      const members = await copyOf(home, crawl);
      expect(sha256(gunzipSync(members["archive/a.warc.gz"]))).toBe(sha256(bytes));
      expect(JSON.parse(members["datapackage.json"]).resources[0].hash).toBe(
        `sha256:${sha256(members["archive/a.warc.gz"])}`,
      );
      expect(indexIn(members)).toEqual(await warcioIndex("a.warc.gz", members["archive/a.warc.gz"]));
      expect(await keysUnder(home, "copies/")).toEqual([copyKeys(crawl).file]);
    });
  });
}

describeWith(["corpus"], "real WARCs and ARCs", () => {
  const files = expectedOf(["warc", "arc"]);
  let home;
  const urlsIn = async (key, q) =>
    home.urls(q, { filters: { crawl: [(await home.carrel.catalog.crawlAt(key)).id] } });
  beforeAll(async () => {
    home = await testHome();
    for (const [name] of files) await home.drop(`corpus/${name}`, corpusFile(name));
    await home.settle();
  }, 600_000);
  afterAll(() => home.close());

  it.each(files)("%s gives its probes, and every capture's record", async (name, { probes }) => {
    const crawl = await home.carrel.catalog.crawlAt(`corpus/${name}`);
    expectReceiptToAddUp(crawl);
    for (const { url, word } of probes) expect(await urlsIn(`corpus/${name}`, word)).toContain(url);
    expect(await stateOf(home, crawl)).toBe(name.includes("truncated") ? "impossible" : "copy");
    for (const { capture, record } of await recordsIn(home, crawl)) expect(record?.url).toBe(capture.url);
  });

  it("finds a page that is a resource record", async () => {
    expect(await urlsIn("corpus/warcit-resource.warc.gz", "type:html")).not.toEqual([]);
  });

  it.each([[[0, 1]], [[1, 0]]])(
    "gives a revisit the text of its original in another file (order %j)",
    async (order) => {
      const names = ["ia-2013-original.warc.gz", "ia-2013-revisit-other-url.warc.gz"];
      for (const i of order) await home.add(`pair${order[0]}/${names[i]}`, corpusFile(names[i]));
      expect(await urlsIn(`pair${order[0]}/${names[1]}`, "established")).toHaveLength(1);
    },
  );
});
