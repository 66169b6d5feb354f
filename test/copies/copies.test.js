import { randomBytes } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { runJob } from "../../shared/app/run-job.ts";
import { replayState } from "../../shared/copies/replay-state.ts";
import { readOpening } from "../../shared/formats/warc/record-opening.ts";
import { placeOf } from "../../shared/lookup/place.ts";
import { copyKeys } from "../../shared/model/access-copy.ts";
import { filePath } from "../../shared/model/addresses.ts";
import { EVERYTHING } from "../../shared/model/scope.ts";
import { S3Store } from "../../shared/storage/s3-store.ts";
import { indexIn, unzipped, warcioIndex } from "../packaging/build.js";
import { appsOf, lookUp, replayed, setCollection, textAt } from "../portal/sites.js";
import { testBucket } from "../support/buckets.js";
import { bufferSource } from "../support/buffer-source.js";
import { corpusFile, expectedOf } from "../support/corpus.js";
import { testHome } from "../support/home.js";
import { worded } from "../support/messages.js";
import { describeWith } from "../support/needs.js";
import { expectReceiptToAddUp } from "../support/receipt.js";
import { SET_UPS } from "../support/set-ups.js";
import { sha256, wacz, warc, zip } from "../support/wacz.js";
import { COPIED, IN_PLACE, recordsOf, urlOf } from "./files.js";

async function newHome(open = testHome) {
  const home = await open();
  onTestFinished(() => home.close());
  return home;
}
const stateOf = async ({ carrel }, crawl) => (await replayState(carrel, crawl)).state;
const copyOf = async ({ carrel }, crawl) => unzipped(await carrel.derived.get(copyKeys(crawl).file));
const questionOf = (crawl, word, path = "") => ({
  crawl: crawl.id,
  ts: "20240301100000",
  url: urlOf(word) + path,
});
const gzippedWhole = (records) => gzipSync(warc(records, { gzip: false }).bytes);
const otters = () => warc(recordsOf("otters")).bytes;

async function recordOf({ carrel }, crawl, capture) {
  const place = await placeOf(carrel, crawl, capture);
  return place && readOpening(place.source, 1 << 16);
}

async function recordsIn(home, crawl) {
  const records = [];
  const all = { ranges: [{ from: "", to: "\x7f" }], crawl: crawl.id };
  for await (const capture of home.carrel.index.captures(EVERYTHING, all))
    records.push({ capture, record: await recordOf(home, crawl, capture) });
  return records;
}

/** The page of `recordsOf(word)` and its stylesheet come out of replay. */
async function expectToReplay({ carrel }, crawl, word) {
  const { replay } = appsOf(carrel, "loopback");
  expect(String(await replayed(replay, questionOf(crawl, word)))).toContain(`All about ${word}`);
  expect(String(await replayed(replay, questionOf(crawl, word, "a.css")))).toBe("p { color: rgb(1, 2, 3) }");
}

async function keysUnder({ carrel }, prefix) {
  const keys = [];
  for await (const { key } of carrel.derived.list(prefix)) keys.push(key);
  return keys;
}

for (const { name: setUp, needs, open } of SET_UPS) {
  describeWith(needs, `an awkward file on ${setUp}`, () => {
    let home;
    beforeAll(async () => {
      home = await open();
    });
    afterAll(() => home.close());

    async function expectServed({ name, word, bytes }) {
      const original = await bytes();
      const crawl = await home.add(`c/${name}`, original);
      expectReceiptToAddUp(crawl);
      expect(await home.urls(word)).toEqual([urlOf(word)]);
      expect(await stateOf(home, crawl)).toBe("ready");
      await expectToReplay(home, crawl, word);
      const reply = await appsOf(home.carrel, "staff").replay.request(filePath(crawl));
      const download = reply.status === 302 ? await fetch(reply.headers.get("location")) : reply;
      expect(sha256(Buffer.from(await download.arrayBuffer()))).toBe(sha256(original));
      return crawl;
    }

    it.each(IN_PLACE)("$name is searchable, and replays with no copy", async (file) => {
      const crawl = await expectServed(file);
      expect(crawl.receipt.replay).toEqual({ possible: true });
      home.jobs.push({ kind: "copy", key: crawl.source.key });
      await home.settle();
      expect(await keysUnder(home, `copies/${crawl.id}/`)).toEqual([]);
    });

    it.each(COPIED)("$name is searchable, and replays from a copy that is made once", async (file) => {
      const crawl = await expectServed(file);
      const members = await copyOf(home, crawl);
      const [member] = Object.keys(members);
      expect(indexIn(members)).toEqual(await warcioIndex(member.slice(8), members[member]));
      expect(JSON.parse(members["datapackage.json"])).toMatchObject({
        title: `Access copy of ${file.name}`,
        accessCopy: { crawl: crawl.id, revision: crawl.revision },
      });
      const made = await home.carrel.derived.head(copyKeys(crawl).file);
      home.jobs.push({ kind: "copy", key: crawl.source.key });
      await runJob(home.carrel, { kind: "sweep" }, { deadline: Infinity });
      await home.settle();
      expect(await home.carrel.derived.head(made.key)).toEqual(made);
      expect(await keysUnder(home, `copies/${crawl.id}/`)).toEqual([made.key]);
    });
  });
}

describe("an access copy", () => {
  it("holds only the WARCs that need it", async () => {
    const home = await newHome();
    const members = {
      "archive/deflated.warc.gz": warc(recordsOf("herons")).bytes,
      "archive/whole.warc.gz": gzippedWhole(recordsOf("voles")),
    };
    const crawl = await home.add(
      "c/a.wacz",
      wacz({ records: recordsOf("otters"), members }, { deflate: /deflated/ }),
    );
    const copied = Object.keys(await copyOf(home, crawl)).filter((name) => name.startsWith("archive/"));
    expect(copied).toEqual(Object.keys(members));
    for (const word of ["otters", "herons", "voles"]) await expectToReplay(home, crawl, word);
    await home.carrel.derived.deleteAll("copies/");
    await expectToReplay(home, crawl, "otters");
  });

  it("serves records with an impossible date, or with bare line feeds", async () => {
    const home = await newHome();
    const [html, css] = recordsOf("otters");
    const records = [
      { ...html, ts: "2024-02-30T25:00:00Z" },
      { ...css, eol: "\n" },
    ];
    await expectToReplay(home, await home.add("c/a.warc.gz", gzippedWhole(records)), "otters");
  });

  it("is not made of a sound WACZ, whose records are read where they lie, nested or not", async () => {
    const home = await newHome();
    const sound = await wacz({ records: recordsOf("otters") });
    for (const [name, bytes] of Object.entries({ sound, multi: zip({ "a.wacz": sound }) })) {
      const crawl = await home.add(`c/${name}.wacz`, bytes);
      expect(await stateOf(home, crawl)).toBe("ready");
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
        const { sample: body } = await recordOf(home, crawl, capture);
        if (capture.method) bodies.push(`${body}`);
        else bodies.push(capture.url === `https://a.example/${body}`);
      }
    }
    expect(bodies).toEqual([true, true, true, "a=1", "a=2"]);
  });

  it("is not tried where there is no record to copy", async () => {
    const home = await newHome();
    const crawl = await home.add(
      "c/a.wacz",
      wacz({ records: recordsOf("a"), members: { "archive/data.warc.gz": undefined } }),
    );
    expect(await replayState(home.carrel, crawl)).toEqual({
      state: "impossible",
      reason: { code: "replay-no-warc" },
    });
    expect(await keysUnder(home, "copies/")).toEqual([]);
  });

  it("is refused once, with the reason, where its original has become unreadable", async () => {
    const home = await newHome();
    const crawl = await home.add("c/a.warc.gz", gzippedWhole(recordsOf("otters")));
    await home.carrel.derived.deleteAll("copies/");
    const zeros = bufferSource("a.warc.gz", Buffer.alloc(crawl.source.size));
    vi.spyOn(home.carrel.archive, "open").mockReturnValue(zeros);
    await runJob(home.carrel, { kind: "sweep" }, { deadline: Infinity });
    await home.settle();
    expect(worded(await replayState(home.carrel, crawl))).toEqual({
      state: "impossible",
      reason: "No access copy can be made, as there is no record to index.",
    });
    await runJob(home.carrel, { kind: "sweep" }, { deadline: Infinity });
    expect(home.jobs).toEqual([]);
  });

  it("is made again when deleted, and the visitor is told meanwhile", async () => {
    const home = await newHome();
    const crawl = await home.add("c/a.warc.gz", gzippedWhole(recordsOf("otters")));
    await expectToReplay(home, crawl, "otters");
    await rm(join(home.home, "derived/copies"), { recursive: true });
    const { portal, replay } = appsOf(home.carrel, "loopback");
    expect((await lookUp(replay, questionOf(crawl, "otters"))).lack).toContain("cannot be had at present");
    expect(await textAt(portal, `/web/20240301100000500/${urlOf("otters")}`)).toContain("being prepared");
    home.jobs.push({ kind: "sweep" });
    await home.settle();
    await expectToReplay(home, crawl, "otters");
  });

  it("is as private as its original", async () => {
    const home = await newHome();
    const crawl = await home.add("c/a.warc.gz", gzippedWhole(recordsOf("otters")));
    await setCollection(home.carrel, "c", { access: "private" });
    const question = questionOf(crawl, "otters");
    const { payload } = await lookUp(appsOf(home.carrel, "staff").replay, question);
    const { replay } = appsOf(home.carrel, "public");
    expect(await lookUp(replay, question)).toEqual({ lack: "This address was not captured." });
    expect((await replay.request(`/record/${payload.id}`)).status).toBe(404);
  });

  it("goes when its original is replaced or removed", async () => {
    const home = await newHome();
    await home.add("c/a.warc.gz", gzippedWhole(recordsOf("otters")));
    await home.add("c/b.warc.gz", gzippedWhole(recordsOf("otters")));
    const kept = await home.add("c/a.warc.gz", gzippedWhole(recordsOf("herons")));
    await home.remove("c/b.warc.gz");
    home.jobs.push({ kind: "sweep" });
    await home.settle();
    expect(await keysUnder(home, "copies/")).toEqual([copyKeys(kept).file]);
  });

  it("of an earlier Carrel is swept away, whole or filtered, with its notes and work files", async () => {
    const home = await newHome();
    const bare = await home.add("c/a.warc.gz", otters());
    const whole = await home.add("c/b.warc.gz", gzippedWhole(recordsOf("herons")));
    const endings = ["wacz", "refused", "used", "work/cursor.json"];
    for (const { id, revision } of [bare, whole])
      for (const name of ["whole", "0f3a9c0d51e2b7a4"])
        for (const ending of endings)
          await home.carrel.derived.put(
            `copies/${id}/${revision}/${name}.${ending}`,
            new Date().toISOString(),
          );
    home.jobs.push({ kind: "sweep" });
    await home.settle();
    expect(await keysUnder(home, "copies/")).toEqual([copyKeys(whole).file]);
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
    expect([status, worded(error.message)]).toEqual(["failed", expect.stringContaining("not a WARC or ARC")]);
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
      // Deflated in a ZIP, it can only be read from its start.
      const crawl = await home.add("c/a.wacz", zip({ "archive/a.warc": bytes }, { deflate: /./ }));
      await derived.deleteAll("copies/");
      const cursorKey = `${copyKeys(crawl).work}cursor.json`;
      let turns = 0;
      for (home.jobs.push({ kind: "copy", key: "c/a.wacz" }); home.jobs[0]?.kind === "copy"; turns++) {
        expect(await stateOf(home, crawl)).toBe("preparing");
        const before = await derived.get(cursorKey);
        await runJob(home.carrel, home.jobs.shift(), { deadline: 0 });
        if (turns === 1) await derived.deleteAll(`${copyKeys(crawl).work}0-`);
        if (turns === 7) await derived.put(cursorKey, before);
      }
      expect(turns).toBeGreaterThan(12);
      expect(home.jobs).toEqual([{ kind: "thumbnail", key: "c/a.wacz" }]);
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
    expect(await stateOf(home, crawl)).toBe(name.includes("truncated") ? "impossible" : "ready");
    const copies = await keysUnder(home, `copies/${crawl.id}/`);
    expect(copies).toEqual(name.includes("whole-file-gzip") ? [copyKeys(crawl).file] : []);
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
