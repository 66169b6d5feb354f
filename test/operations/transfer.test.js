import { existsSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { actionName } from "../../shared/catalog/action-numbers.ts";
import { eventsOf } from "../../shared/catalog/fixity-history.ts";
import { originOf, saveOrigin } from "../../shared/catalog/origin.ts";
import { askForRemoval, closeCollection, revivalNow } from "../../shared/crawls/removals.ts";
import { addRestriction, liftRestriction } from "../../shared/crawls/restrictions.ts";
import { keepPicture } from "../../shared/crawls/thumbnails.ts";
import { historyOf } from "../../shared/fixity/report.ts";
import { acknowledge, readReceipt } from "../../shared/importers/receipts.ts";
import { linkKey } from "../../shared/model/link-key.ts";
import { compileScope } from "../../shared/model/scope.ts";
import { exportCollection } from "../../shared/operations/export.ts";
import { importCollection } from "../../shared/operations/import.ts";
import { saveLink } from "../../shared/remote/link.ts";
import { searchPages } from "../../shared/search/search-pages.ts";
import { sendFile, standIn } from "../importers/stand-ins.js";
import { testHome } from "../support/home.js";
import { listOf } from "../support/property.js";
import { about, urlOf } from "./archives.js";

async function installation() {
  const home = await testHome();
  onTestFinished(home.close);
  const { catalog, index } = home.carrel;
  const run = async (jobs) => void (home.jobs.push(...jobs) && (await home.settle()));
  return {
    ...home,
    catalog,
    run,
    set: (collection, fields) => catalog.record({ kind: "set-collection", collection, fields }, "test"),
    async exported(collection = "c") {
      const { derived: folder } = (await installation()).carrel;
      return Object.assign(folder, { result: await exportCollection(home.carrel, collection, folder) });
    },
    take: (folder) => importCollection(home.carrel, folder, { by: "test", run }),
    async published() {
      const scope = compileScope(await catalog.curation(), "public");
      return (await searchPages(index, scope, { q: "common" })).results.map(({ url }) => url).sort();
    },
    objects: async () => (await listOf(catalog.store.list(""))).sort((a, b) => (a.key < b.key ? -1 : 1)),
  };
}

const pair = () => Promise.all([installation(), installation()]);

it("carries ids, notes, holds, restrictions, removals and history, and no other collection", async () => {
  const [from, to] = await pair();
  const crawls = {};
  for (const name of ["shown", "held", "page", "whole", "removed"])
    crawls[name] = await from.add(`c/${name}.wacz`, about(name));
  await from.add("other/refiled.wacz", about("refiled"));
  await from.add("other/a.wacz", about("other"));
  const thumbnail = await keepPicture(from.catalog, Buffer.from("a picture"));
  await from.set("c", { access: "public", title: "Council", thumbnail });
  await from.catalog.record(
    { kind: "set-crawl", crawl: crawls.shown.id, fields: { note: "A note" } },
    "test",
  );
  await from.catalog.record({ kind: "hold-crawl", crawl: crawls.held.id, heldBy: "vault" }, "test");
  await addRestriction(from.carrel, { url: urlOf("page"), reason: "asked" }, "curator");
  await addRestriction(from.carrel, { crawl: crawls.whole.id, reason: "court order" }, "curator");
  const { key, size } = crawls.shown.source;
  await saveOrigin(from.catalog, key, size, { service: "Browsertrix", host: "example.org" });
  await acknowledge(from.carrel, { files: ["f1"], key, size });
  await from.refile("other/refiled.wacz", "c");
  await from.run(await askForRemoval(from.catalog, [crawls.removed], "test"));
  // Here the holder's name is that of a public collection.
  await to.set("vault", { access: "public" });

  const folder = await from.exported();
  expect(folder.result).toMatchObject({ crawls: 5, removed: 1, files: 6, problems: [] });
  expect(await to.take(folder)).toMatchObject({ added: 5, removed: 1, restrictions: 2 });
  await to.run([{ kind: "sweep" }]);

  expect(await to.published()).toEqual([urlOf("refiled"), urlOf("shown")]);
  const [before, after] = await Promise.all([from.catalog.curation(), to.catalog.curation()]);
  expect(after.restrictions).toEqual(before.restrictions);
  expect(after.crawls).toEqual(before.crawls);
  expect(after.collections.get("c")).toEqual(before.collections.get("c"));
  expect(String(await to.catalog.store.get(`thumbnails/${thumbnail.picture}`))).toBe("a picture");
  expect(await readReceipt(to.carrel, "f1")).toEqual({ key, size });
  expect(await originOf(to.catalog, crawls.shown)).toMatchObject({ service: "Browsertrix" });
  expect(await to.catalog.crawls({ removed: true })).toHaveLength(6);
  for (const { id } of Object.values(crawls)) {
    const { added, status, removed, fixity } = await from.catalog.crawl(id);
    const arrived = await to.catalog.crawl(id);
    expect([arrived.added, arrived.status, arrived.removed]).toEqual([added, status, removed]);
    expect(arrived.fixity).toMatchObject({ result: "OK", baseline: fixity.baseline });
    expect(await eventsOf(from.catalog, { id })).not.toEqual([]);
    expect(await eventsOf(to.catalog, { id })).toEqual(
      expect.arrayContaining(await eventsOf(from.catalog, { id })),
    );
  }

  const objects = await to.objects();
  expect(await to.take(folder)).toMatchObject({ added: 0, removed: 0, restrictions: 0 });
  expect(await to.objects()).toEqual(objects);
});

it.each([
  ["public", { access: "private", title: "Ours" }, { access: "private", title: "Ours" }],
  ["public", undefined, { title: "Theirs" }],
  ["private", undefined, { access: "private", title: "Theirs" }],
])(
  "does not publish what is here when a %s collection joins one that is %j",
  async (access, ours, joined) => {
    const [from, to] = await pair();
    await from.add("c/a.wacz", about("theirs"));
    await from.set("c", { access, title: "Theirs", readers: "faculty" });
    await to.add("c/b.wacz", about("ours"));
    if (ours) await to.set("c", ours);
    await to.take(await from.exported());
    expect((await to.catalog.curation()).collections.get("c")).toEqual(joined);
    expect([await to.published(), (await to.urls("common")).length]).toEqual([[], 2]);
  },
);

it("withdraws an arriving page although the same rule was lifted here", async () => {
  const [from, to] = await pair();
  await from.set("c", { access: "public" });
  const { id } = await addRestriction(from.carrel, { url: urlOf("a"), reason: "asked" }, "test");
  await to.take(await from.exported());
  await liftRestriction(to.carrel, id, "test");
  for (const name of "ab") await from.add(`c/${name}.wacz`, about(name));
  await to.take(await from.exported());
  expect(await to.published()).toEqual([urlOf("b")]);
});

it("keeps who made and lifted each restriction, when and why, and lifts none that is in force here", async () => {
  const [from, to] = await pair();
  const { id: crawl } = await from.add("c/a.wacz", about("a"));
  await from.add("c/b.wacz", about("b"));
  await from.set("c", { access: "public" });
  const add = (restriction, rule) =>
    from.catalog.record({ kind: "add-restriction", restriction, rule }, "clerk", "2021-01-01T00:00:00.000Z");
  await add("01", { url: urlOf("a"), reason: "a complaint" });
  await add("02", { crawl, reason: "a court order" });
  await add("03", { url: urlOf("a"), reason: "an embargo", until: "2022-01-01T00:00:00.000Z" });
  await add("04", { url: urlOf("b"), reason: "a donor's wish" });
  for (const id of ["01", "02"]) await liftRestriction(from.carrel, id, "archivist");

  expect(await to.take(await from.exported())).toMatchObject({ restrictions: 1 });
  const { restrictions } = await to.catalog.curation();
  expect(restrictions).toEqual((await from.catalog.curation()).restrictions);
  expect(restrictions.get("02")).toMatchObject({
    by: "clerk",
    reason: "a court order",
    lifted: { by: "archivist" },
  });
  expect(await to.published()).toEqual([urlOf("a")]);

  const objects = await to.objects();
  await liftRestriction(from.carrel, "04", "archivist");
  await to.take(await from.exported());
  expect(await to.objects()).toEqual(objects);
});

it("leaves a lifted restriction lifted, although the import was killed and run again", async () => {
  const [from, to] = await pair();
  await from.add("c/a.wacz", about("a"));
  await from.set("c", { access: "public" });
  await from.catalog.record(
    { kind: "add-restriction", restriction: "01", rule: { url: urlOf("a"), reason: "asked" } },
    "clerk",
  );
  await liftRestriction(from.carrel, "01", "archivist");
  const folder = await from.exported();
  const record = to.catalog.record.bind(to.catalog);
  to.catalog.record = (action, ...rest) =>
    action.kind === "lift-restriction" ? Promise.reject(new Error("killed")) : record(action, ...rest);
  await expect(to.take(folder)).rejects.toThrow("killed");
  to.catalog.record = record;
  await to.take(folder);
  expect(await to.published()).toEqual([urlOf("a")]);
});

it("carries a linked crawl as a link, with its id and baseline", async () => {
  const [from, to] = await pair();
  const file = { bytes: await about("far") };
  const server = await standIn((exchange) => sendFile(exchange, file));
  const key = linkKey("c", "0123456789ab", "far.wacz");
  await saveLink(from.catalog, {
    key,
    size: file.bytes.length,
    tag: "",
    to: { url: `${server.host}/far.wacz` },
  });
  await from.run([{ kind: "ingest", key }]);
  await from.set("c", { access: "public" });
  const { id, fixity } = await from.catalog.crawlAt(key);

  const folder = await from.exported();
  expect(folder.result).toMatchObject({ crawls: 1, files: 0, problems: [] });
  expect((await to.take(folder)).crawls).toMatchObject([
    {
      id,
      status: "indexed",
      source: { key },
      fixity: { result: "OK", baseline: { sha256: fixity.baseline.sha256 } },
    },
  ]);
  expect([await to.published(), existsSync(to.pathOf("c"))]).toEqual([[urlOf("far")], false]);
});

const inside = (folder, name) => join(folder.location, name);

it.each([
  ["into a public collection", "has readers here", (to) => to.set("c", { access: "public" })],
  ["under a reader group", "has readers here", (to) => to.set("c", { access: "private", readers: "all" })],
  ["over another file", "c/b.wacz", (to) => to.add("c/b.wacz", about("ours"))],
  ["with a changed file", "has changed", (_, folder) => writeFile(inside(folder, "archive/c/b.wacz"), "x")],
  [
    "without its rules",
    "is absent",
    (_, folder) => rm(inside(folder, "catalog/actions"), { recursive: true }),
  ],
  ["unfinished", "not finished", (_, folder) => rm(inside(folder, "export.json"))],
  [
    "from a newer Carrel",
    "Upgrade Carrel",
    async (_, folder) =>
      folder.put(
        "export.json",
        (await readFile(inside(folder, "export.json"), "utf8")).replace(/\d+/, "999"),
      ),
  ],
])("refuses a private collection %s, and changes nothing", async (_, message, prepare) => {
  const [from, to] = await pair();
  for (const name of "ab") await from.add(`c/${name}.wacz`, about(name));
  await from.set("c", { access: "private" });
  const folder = await from.exported();
  await prepare(to, folder);
  const objects = await to.objects();
  await expect(to.take(folder)).rejects.toThrow(message);
  expect([await to.objects(), existsSync(to.pathOf("c/a.wacz"))]).toEqual([objects, false]);
});

it("names exported files that are missing or not their baselines, and refuses a folder in use", async () => {
  const from = await installation();
  for (const name of "ab") await from.add(`c/${name}.wacz`, about(name));
  await from.remove("c/a.wacz");
  await from.add("c/b.wacz", about("changed"));
  const folder = await from.exported();
  expect(folder.result.problems.map(({ key, problem }) => `${key}: ${problem}`).sort()).toEqual([
    "c/a.wacz: its file is missing",
    "c/b.wacz: its file is not its baseline",
  ]);
  await expect(exportCollection(from.carrel, "c", folder)).rejects.toThrow("is not empty");
});

it.each([
  ["damaged", (store, key) => store.put(key, "junk")],
  ["lost", (store, key) => store.deleteAll(key)],
])("names a crawl whose baseline's event is %s, as no later import could mend that", async (_, harm) => {
  const from = await installation();
  const { id } = await from.add("c/a.wacz", about("a"));
  const [{ key }] = await listOf(from.catalog.store.list(`fixity/${id}/events/`));
  await harm(from.catalog.store, key);
  expect((await from.exported()).result.problems).toMatchObject([
    { crawl: id, problem: expect.stringContaining("fixity history is damaged") },
  ]);
});

it("names a file that has no crawl yet, in its own collection alone", async () => {
  const from = await installation();
  await from.add("c/a.wacz", about("a"));
  for (const key of ["c/new.wacz", "other/new.wacz"]) await from.drop(key, about(key));
  expect((await from.exported()).result.problems).toMatchObject([{ crawl: null, key: "c/new.wacz" }]);
});

it("withdraws the bytes of a restricted crawl that are here already", async () => {
  const [from, to] = await pair();
  const bytes = await about("a");
  const { id } = await from.add("c/a.wacz", bytes);
  await addRestriction(from.carrel, { crawl: id, reason: "asked" }, "test");
  await to.add("open/same.wacz", bytes);
  await to.set("open", { access: "public" });
  expect(await to.published()).toEqual([urlOf("a")]);
  await to.take(await from.exported());
  expect(await to.published()).toEqual([]);
});

it("keeps released crawls released, unless the collection here holds new ones", async () => {
  const [[from, to], wary] = await Promise.all([pair(), installation()]);
  await from.add("c/a.wacz", about("released"));
  for (const one of [from, wary]) await one.set("c", { access: "public", holdNew: true });
  await from.add("c/b.wacz", about("waiting"));
  const folder = await from.exported();
  await Promise.all([to.take(folder), wary.take(folder)]);
  expect([await to.published(), await wary.published()]).toEqual([[urlOf("released")], []]);
});

it.each([
  ["a crawl", async ({ catalog }) => [await catalog.crawlAt("c/a.wacz")], [urlOf("b")]],
  ["a collection", (from) => closeCollection(from.carrel, "c", "ann"), []],
  [
    "a crawl whose file was just replaced",
    (from) => from.drop("c/a.wacz", about("new")).then(async () => [await from.catalog.crawlAt("c/a.wacz")]),
    [urlOf("b")],
  ],
])(
  "keeps %s removed whose job had not run, although a sweep comes before the files",
  async (_, pick, left) => {
    const [from, to] = await pair();
    const { id } = await from.add("c/a.wacz", about("a"));
    await from.add("c/b.wacz", about("b"));
    await from.set("c", { access: "public" });
    await askForRemoval(from.catalog, await pick(from), "ann", "returned");
    const run = (jobs) => to.run([...jobs, { kind: "sweep" }]);
    await importCollection(to.carrel, await from.exported(), { by: "test", run });

    expect([await to.published(), await to.urls("common")]).toEqual([left, left]);
    expect((await to.catalog.crawl(id)).removed).toMatchObject({ fileKept: true });
    expect(
      (await historyOf(to.catalog, await to.catalog.crawl(id), "staff")).events.filter(
        ({ type }) => type === "removal",
      ),
    ).toMatchObject([{ by: "ann", note: "returned" }]);
  },
);

it("exports nothing while an action is lost, although the snapshot has it", async () => {
  const from = await installation();
  await from.add("c/a.wacz", about("a"));
  await addRestriction(from.carrel, { url: urlOf("a"), reason: "asked" }, "test");
  const action = { kind: "request", what: "audit", at: "2030-01-01T00:00:00.000Z", by: "test" };
  for (let number = 2; number <= 210; number++)
    await from.catalog.write(`actions/${actionName(number)}.json`, action);
  await from.catalog.log.maintain();
  await from.catalog.store.deleteAll("actions/0000000001");
  expect((await from.catalog.curation()).restrictions.size).toBe(1);
  await expect(from.exported()).rejects.toThrow("has lost 1 of its actions");
});

it("carries a removal that was undone, also if the import is cut off between the two", async () => {
  const [from, to] = await pair();
  const crawl = await from.add("c/a.wacz", about("a"));
  await from.run(await askForRemoval(from.catalog, [crawl], "ann", "a mistake"));
  await from.run([{ kind: "ingest", key: "c/a.wacz", revive: await revivalNow(from.catalog) }]);
  const folder = await from.exported();
  const record = to.catalog.record.bind(to.catalog);
  to.catalog.record = (action, ...rest) =>
    action.kind === "revive-crawl" ? Promise.reject(new Error("killed")) : record(action, ...rest);
  await expect(to.take(folder)).rejects.toThrow("killed");
  to.catalog.record = record;
  await to.take(folder);
  const { events } = await historyOf(to.catalog, await to.catalog.crawl(crawl.id), "staff");
  expect(events.filter(({ type }) => type === "removal")).toMatchObject([{ by: "ann", note: "a mistake" }]);
  expect(await to.urls("common")).toEqual([urlOf("a")]);
});
