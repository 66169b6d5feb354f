import { mkdtemp, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { eventsOf } from "../../shared/catalog/fixity-history.ts";
import { isIncomplete, noteLost } from "../../shared/crawls/completeness.ts";
import { askForRemoval, revivalNow } from "../../shared/crawls/removals.ts";
import { compileScope } from "../../shared/model/scope.ts";
import { backUp } from "../../shared/operations/backup.ts";
import { exportCollection } from "../../shared/operations/export.ts";
import { restoreCatalog } from "../../shared/operations/restore.ts";
import { searchPages } from "../../shared/search/search-pages.ts";
import { FolderStore } from "../../shared/storage/folder-store.ts";
import { testHome } from "../support/home.js";
import { about, urlOf } from "./archives.js";

const KEY = "open/a.wacz";
let home;
let catalog;
let crawl;
let restore;
beforeEach(async () => {
  home = await testHome();
  ({ catalog } = home.carrel);
  await catalog.record({ kind: "set-collection", collection: "open", fields: { access: "public" } }, "test");
  crawl = await home.add(KEY, about("a"));
  const backups = new FolderStore(join(home.home, "backups"));
  const backup = backups.open(await backups.head((await backUp({ ...home.carrel, backups })).name));
  restore = () => restoreCatalog(home.carrel, backup, { by: "test" });
});
afterEach(() => home.close());

const run = (...jobs) => home.jobs.push(...jobs) && home.settle();
const setVault = () =>
  catalog.record({ kind: "set-collection", collection: "vault", fields: { access: "private" } }, "test");
const lose = () => catalog.store.deleteAll(`crawls/${crawl.id}.json`);
const published = async () => {
  const scope = compileScope(await catalog.curation(), "public");
  return (await searchPages(home.carrel.index, scope, { q: "common" })).total;
};

it("gives a crawl whose record is lost its id and its baseline again", async () => {
  const [baseline] = await eventsOf(catalog, crawl);
  await lose();
  await run({ kind: "sweep" });
  await restore();
  await home.settle();
  expect(await catalog.crawls()).toMatchObject([
    { id: crawl.id, status: "indexed", fixity: { result: "OK" } },
  ]);
  expect((await eventsOf(catalog, crawl)).filter(({ type }) => type === "baseline")).toEqual([baseline]);
  expect(await published()).toBe(1);
});

const DECISIONS = {
  refiled: () => home.refile(KEY, "vault"),
  held: () => catalog.record({ kind: "hold-crawl", crawl: crawl.id, heldBy: "vault" }, "test"),
  removed: async () => home.jobs.push(...(await askForRemoval(catalog, [crawl], "test"))),
};
const MISHAPS = {
  lost: lose,
  async "restored from before that"() {
    await catalog.store.put(`crawls/${crawl.id}.json`, "{");
    await restore();
  },
};

it.each(
  Object.keys(DECISIONS).flatMap((decision) => Object.keys(MISHAPS).map((mishap) => [decision, mishap])),
)("never shows a %s crawl whose record is %s", async (decision, mishap) => {
  await DECISIONS[decision]();
  await home.settle();
  await MISHAPS[mishap]();
  if (home.jobs.length === 0) home.jobs.push({ kind: "sweep" });
  while (home.jobs.length > 0) {
    await home.step();
    expect(await published()).toBe(0);
  }
  expect(await home.urls("common")).toEqual(decision === "removed" ? [] : [urlOf("a")]);
  expect(await isIncomplete(home.carrel)).toBe(false);
});

const ELSEWHERE = {
  moved: () => home.move(KEY, "open/b.wacz"),
  copied: () => home.drop("open/0.wacz", readFile(home.pathOf(KEY))),
  replaced: () => home.drop(KEY, about("b")),
};

it.each(
  ["refiled", "held"].flatMap((decision) => Object.keys(ELSEWHERE).map((change) => [decision, change])),
)("holds the file of a %s crawl whose record is lost, when it is %s", async (decision, change) => {
  await DECISIONS[decision]();
  await home.settle();
  await lose();
  await ELSEWHERE[change]();
  await run({ kind: "sweep" });
  expect([await published(), (await home.urls("common")).length]).toEqual([0, 1]);
});

it("holds a file that leaves a private folder while its record is lost", async () => {
  await setVault();
  crawl = await home.add("vault/b.wacz", about("b"));
  await lose();
  await home.move("vault/b.wacz", "open/b.wacz");
  await run({ kind: "sweep" });
  expect([await published(), (await home.urls("common")).length]).toEqual([1, 2]);
});

it("holds a copy of a crawl whose refiling waits, and exports neither collection meanwhile", async () => {
  await setVault();
  await home.refile(KEY, "vault");
  for (const collection of ["open", "vault"])
    await expect(
      exportCollection(home.carrel, collection, new FolderStore(await mkdtemp(join(home.home, "out")))),
    ).rejects.toThrow("being refiled");
  await ELSEWHERE.copied();
  home.jobs.reverse();
  await home.settle();
  expect(await published()).toBe(0);
});

it("goes on showing a crawl whose record is lost, beside a removed copy and where new crawls are held", async () => {
  const copy = await home.add("open/copy.wacz", readFile(home.pathOf(KEY)));
  await run(...(await askForRemoval(catalog, [copy], "test")));
  await catalog.record({ kind: "set-collection", collection: "open", fields: { holdNew: true } }, "test");
  await lose();
  await run({ kind: "sweep" });
  expect(await published()).toBe(1);
});

it("runs no job while the catalog is empty", async () => {
  await catalog.store.deleteAll("");
  await expect(run({ kind: "ingest", key: KEY })).rejects.toThrow("is empty");
  expect(await catalog.crawlIds()).toEqual([]);
});

it("reads a crawl again whose record came back while it was being forgotten", async () => {
  await lose();
  vi.spyOn(home.carrel.queue, "send").mockRejectedValueOnce(new Error("killed"));
  await expect(run({ kind: "forget", key: KEY, crawl: crawl.id })).rejects.toThrow("killed");
  await restore();
  await home.settle();
  expect(await published()).toBe(1);
});

it("does not take a removed crawl for one that the index has lost", async () => {
  await noteLost(home.carrel, [crawl.id]);
  await DECISIONS.removed();
  await home.settle();
  expect(await isIncomplete(home.carrel)).toBe(false);
});

it("brings back on request a removed crawl whose record is lost", async () => {
  await DECISIONS.removed();
  await home.settle();
  await lose();
  await run({ kind: "ingest", key: KEY, revive: await revivalNow(catalog) }, { kind: "sweep" });
  expect([(await catalog.crawlAt(KEY)).id, await published()]).toEqual([crawl.id, 1]);
  await lose();
  await run({ kind: "sweep" });
  expect(await published()).toBe(1);
});

it.each([
  ["gone", () => rm(home.pathOf(KEY)), []],
  ["another", () => home.drop(KEY, about("b")), [urlOf("b")]],
])("takes out of the index a crawl whose record is lost, if its file is %s", async (_, change, urls) => {
  await lose();
  await change();
  await run({ kind: "sweep" });
  expect([await home.urls("common"), await catalog.crawl(crawl.id)]).toEqual([urls, undefined]);
});

it("forgets no crawl that has a record", async () => {
  await run({ kind: "forget", key: KEY, crawl: crawl.id });
  expect(await published()).toBe(1);
});
