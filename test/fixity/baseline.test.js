import { createHash, randomBytes } from "node:crypto";
import { rename, rm, utimes } from "node:fs/promises";
import { describe, expect, it, vi } from "vitest";
import { askForRemoval, revivalNow } from "../../shared/crawls/removals.ts";
import { historyOf } from "../../shared/fixity/report.ts";
import { problemOf } from "../../shared/fixity/summary.ts";
import { EVERYTHING } from "../../shared/model/scope.ts";
import { ENGINES } from "../support/engines.js";
import { describeWith } from "../support/needs.js";
import { sha256, wacz, zip } from "../support/wacz.js";
import { auditedHome, flipped, KEY, PAGES, sample, URLS } from "./audits.js";

const { bytes, members, records, warcAt } = await sample();
const OTHER = await wacz({ pages: PAGES.slice(2) });

describe("a baseline", () => {
  it("outlasts an overwrite and every later ingest, until a curator accepts the new bytes", async () => {
    const home = await auditedHome();
    await home.add(KEY, bytes);
    const modified = { result: "MODIFIED", baseline: { sha256: sha256(bytes) } };
    expect(await home.add(KEY, OTHER)).toMatchObject({ pages: 1, sha256: sha256(OTHER), fixity: modified });
    await home.add(KEY, OTHER);
    await home.run({ kind: "sweep" });
    expect((await home.audit()).fixity).toMatchObject(modified);
    const before = await home.events();

    await home.audit(KEY, { accept: true });
    expect((await home.audit()).fixity).toMatchObject({ result: "OK", baseline: { sha256: sha256(OTHER) } });
    const after = await home.events();
    expect(after.slice(0, before.length)).toEqual(before);
    expect(after.at(-2)).toMatchObject({ type: "accept", by: "ann", expected: sha256(bytes) });
  });

  it("that is accepted leaves how the file arrived as it was, in a copy too, and the original is known again", async () => {
    const home = await auditedHome();
    const hurt = flipped(bytes, warcAt + 30);
    await home.add(KEY, bytes);
    await home.put(KEY, hurt);
    const accepted = { result: "OK", package: "ok", baseline: { sha256: sha256(hurt) } };
    expect((await home.audit(KEY, { accept: true })).fixity).toMatchObject(accepted);
    expect((await home.add("c/b.wacz", hurt)).fixity).toMatchObject(accepted);
    await home.put(KEY, bytes);
    expect(await home.audit()).toMatchObject({
      result: "MODIFIED",
      note: expect.stringContaining("matches the first baseline"),
    });
  });

  it("is met again when the original is put back", async () => {
    const home = await auditedHome();
    await home.add(KEY, bytes);
    await home.add(KEY, OTHER);
    expect((await home.add(KEY, bytes)).fixity.result).toBe("OK");
  });

  it("follows a file that is touched, or renamed", async () => {
    const home = await auditedHome();
    const { fixity } = await home.add(KEY, bytes);
    await utimes(home.pathOf(KEY), 1e9, 1e9);
    await home.run({ kind: "sweep" });
    await home.move(KEY, "d/b.wacz");
    await home.settle();
    expect((await home.audit("d/b.wacz")).fixity).toMatchObject({ result: "OK", baseline: fixity.baseline });
    expect((await home.events("d/b.wacz"))[0]).toMatchObject({ type: "baseline", key: KEY });
  });

  it("has accepted rot indexed as it now is", async () => {
    const home = await auditedHome();
    await home.add(KEY, bytes);
    await home.put(KEY, flipped(bytes, warcAt + records.offsets[1] + 30));
    await home.audit(KEY, { accept: true });
    expect(await home.urls("common")).not.toContain(URLS[1]);
    expect((await home.carrel.catalog.crawlAt(KEY)).status).toBe("indexed");
  });

  it.each([
    ["is short", KEY, bytes, (whole) => whole.subarray(0, 700)],
    ["ends in zeros", KEY, bytes, (whole) => Buffer.from(whole).fill(0, 700)],
    ["is empty", KEY, bytes, () => Buffer.of()],
    ["is a bare WARC", "c/a.warc.gz", records.bytes, (whole) => whole.subarray(0, records.offsets[1] + 50)],
  ])("stands until a curator accepts the rest of a stalled copy that %s", async (_, key, whole, stall) => {
    const home = await auditedHome();
    await home.add(key, stall(whole));
    const crawl = await home.add(key, whole);
    expect([crawl.status, problemOf(crawl)]).toEqual(["indexed", "MODIFIED"]);
    const accepted = await home.audit(key, { accept: true });
    expect([accepted.fixity.baseline.sha256, problemOf(accepted)]).toEqual([sha256(whole), undefined]);
  });

  it.each([0, 5000])(
    "is not taken over by another file of %d zeros that is yet to be filled",
    async (size) => {
      const home = await auditedHome();
      await home.add(KEY, Buffer.alloc(size));
      await home.audit(KEY, { accept: true });
      await home.add("c/b.wacz", Buffer.alloc(size));
      expect((await home.events("c/b.wacz")).map(({ copyOf }) => copyOf)).toEqual([undefined]);
    },
  );

  it.each([
    ["other bytes replace a stalled copy", KEY, bytes.subarray(0, 700), OTHER],
    ["a whole WACZ grows", KEY, bytes, Buffer.concat([bytes, OTHER])],
  ])("stands when %s", async (_, key, first, second) => {
    const home = await auditedHome();
    await home.add(key, first);
    expect((await home.add(key, second)).fixity.result).toBe("MODIFIED");
  });

  it("is the same when it is hashed across many turns", async () => {
    const home = await auditedHome();
    const big = await wacz({
      members: { "logs/a.log": randomBytes(5 << 20), "logs/b.log": randomBytes(2 << 20) },
    });
    await home.drop(KEY, big);
    await home.settle(0);
    expect((await home.carrel.catalog.crawlAt(KEY)).fixity).toMatchObject({
      package: "ok",
      baseline: { sha256: sha256(big) },
    });
    expect(await home.audit(KEY, { milliseconds: 0 })).toMatchObject({ result: "OK", turns: 4 });
  });
});

describe("a package", () => {
  const manifest = JSON.parse(members["datapackage.json"]);
  const md5 = ({ path, bytes }) => ({
    path,
    hashing: "md5",
    stats: { bytes, hash: createHash("md5").update(members[path]).digest("hex") },
  });
  const of2021 = JSON.stringify({ wacz_version: "1.0.0", resources: manifest.resources.map(md5) });
  const digest = (text) => JSON.stringify({ path: "datapackage.json", hash: `sha256:${sha256(text)}` });

  it.each([
    ["ok", "has MD5 hashes under stats", { "datapackage.json": of2021 }],
    ["mismatch", "has a wrong MD5 hash", { "datapackage.json": of2021, "pages/pages.jsonl": "{}\n" }],
    [
      "ok",
      "matches its digest file",
      { "datapackage-digest.json": digest(members["datapackage.json"]), ".DS_Store": "" },
    ],
    ["mismatch", "does not match its digest file", { "datapackage-digest.json": digest("other") }],
    ["mismatch", "has an unlisted member", { "extra.txt": "x" }],
    ["mismatch", "has a manifest that is no JSON", { "datapackage.json": "{" }],
    ["incomplete", "lacks a listed member", { "pages/pages.jsonl": undefined }],
    ["unchecked", "has no manifest", { "datapackage.json": undefined }],
  ])("is %s if it %s", async (verdict, _, changes) => {
    const home = await auditedHome();
    for (const deflate of [undefined, /./]) {
      const { fixity } = await home.add(
        `c/${Boolean(deflate)}.wacz`,
        zip({ ...members, ...changes }, { deflate }),
      );
      expect(fixity).toMatchObject({ result: "OK", package: verdict });
    }
  });

  it("that arrived faulty is a problem until it is accepted, and names the page that is hurt", async () => {
    const home = await auditedHome();
    const crawl = await home.add(KEY, flipped(bytes, warcAt + 30));
    expect(problemOf(crawl)).toBe("package mismatch");
    expect((await home.events())[0].found.faults[0].url).toBe(URLS[0]);
    expect((await home.audit(KEY, { accept: true })).fixity.package).toBe("mismatch");
    expect(problemOf(await home.carrel.catalog.crawlAt(KEY))).toBeUndefined();
  });

  it("is checked inside a multi-WACZ too", async () => {
    const home = await auditedHome();
    await home.add(KEY, zip({ "in.wacz": await zip({ ...members, "pages/pages.jsonl": "{}\n" }) }));
    expect((await home.events())[0].found).toMatchObject({
      package: "mismatch",
      faults: [{ member: "in.wacz/pages/pages.jsonl" }],
    });
  });
});

describe("a read that fails", () => {
  const failing = (home, error, times) => {
    const open = home.carrel.archive.open.bind(home.carrel.archive);
    let left = times;
    vi.spyOn(home.carrel.archive, "open").mockImplementation((object) => ({
      ...open(object),
      read: (...range) => (left-- > 0 ? Promise.reject(error) : open(object).read(...range)),
    }));
  };

  it("is tried again", async () => {
    const home = await auditedHome();
    await home.add(KEY, bytes);
    failing(home, new Error("EIO"), 1);
    expect((await home.audit()).result).toBe("OK");
  });

  it("is neither damage nor loss when the disk is unplugged, and leaves the audit due", async () => {
    const home = await auditedHome();
    const { checked } = (await home.add(KEY, bytes)).fixity;
    await rename(`${home.home}/archive`, `${home.home}/away`);
    expect(await home.audit(KEY, { accept: true })).toMatchObject({
      damage: [],
      fixity: { result: "UNREADABLE", checked, accepted: false },
    });
  });
});

for (const engine of ENGINES) {
  describeWith(engine.needs, `a removed crawl on ${engine.name}`, () => {
    async function removed(prepare) {
      const home = await auditedHome({ engine });
      const { id, source } = await home.add(KEY, bytes);
      await prepare?.(home);
      await home.run(...(await askForRemoval(home.carrel.catalog, [{ id, source }], "ann", "a duplicate")));
      return { home, id };
    }

    it("stays out while its file is swept, touched or moved, and comes back only when named", async () => {
      const { home, id } = await removed();
      await utimes(home.pathOf(KEY), 1e9, 1e9);
      await home.run({ kind: "sweep" });
      await home.move(KEY, "c/b.wacz");
      await home.settle();
      expect(await home.run({ kind: "sweep" })).toBe(1);
      expect([
        await home.carrel.catalog.crawls(),
        await home.urls("common"),
        await home.carrel.index.collections(EVERYTHING),
      ]).toEqual([[], [], []]);
      const { catalog } = home.carrel;
      const history = async () => (await historyOf(catalog, await catalog.crawl(id), "staff")).events;
      await home.run(...(await askForRemoval(catalog, [await catalog.crawl(id)], "bob", "again")));
      const once = [{ type: "baseline" }, { type: "removal", by: "ann", note: "a duplicate" }];
      expect(await history()).toMatchObject(once);
      expect(await home.events("c/b.wacz")).toMatchObject([{ type: "baseline" }]);
      await home.run({ kind: "ingest", key: "c/b.wacz", revive: await revivalNow(home.carrel.catalog) });
      expect(await home.carrel.catalog.crawls()).toMatchObject([{ id, pages: 3, fixity: { result: "OK" } }]);
      expect(await history()).toMatchObject([...once, { type: "audit" }]);
    });

    it("leaves its name to other bytes, which start a history of their own", async () => {
      const { home, id } = await removed();
      const crawl = await home.add(KEY, OTHER);
      expect([crawl.id === id, crawl.fixity.result]).toEqual([false, "OK"]);
      expect(await home.run({ kind: "sweep" })).toBe(1);
    });

    it("is back if its lost file is found", async () => {
      const { home, id } = await removed((home) => rm(home.pathOf(KEY)));
      expect(await home.run({ kind: "sweep" })).toBe(1);
      expect(await home.add(KEY, bytes)).toMatchObject({ id, status: "indexed" });
    });
  });
}
