import { join } from "node:path";
import { afterEach, beforeEach, expect, it } from "vitest";
import { MARK } from "../../shared/catalog/action-log.ts";
import { Catalog } from "../../shared/catalog/catalog.ts";
import { pair } from "../../shared/crawls/installation.ts";
import { askForRemoval, revivalNow } from "../../shared/crawls/removals.ts";
import { backUp } from "../../shared/operations/backup.ts";
import { acceptLoss } from "../../shared/operations/lost-actions.ts";
import { restoreCatalog } from "../../shared/operations/restore.ts";
import { FolderStore } from "../../shared/storage/folder-store.ts";
import { testHome } from "../support/home.js";
import { about } from "./archives.js";

let home;
let catalog;
beforeEach(async () => {
  home = await testHome();
  ({ catalog } = home.carrel);
});
afterEach(() => home.close());

const set = (fields, collection = "c") =>
  catalog.record({ kind: "set-collection", collection, fields }, "test");
const fieldsOf = async (id = "c") =>
  (await new Catalog(catalog.store, home.carrel.derived).curation()).collections.get(id);
const keyOf = async (place) => `actions/${(await catalog.names("actions/")).at(place)}.json`;
const lose = async (place) => catalog.store.deleteAll(await keyOf(place));

/** Makes three decisions and a backup, and gives the way to restore it. */
async function backedUp() {
  for (const fields of [{ title: "Council" }, { rights: "Open" }, { access: "public" }]) await set(fields);
  const backups = new FolderStore(join(home.home, "backups"));
  const backup = backups.open(await backups.head((await backUp({ ...home.carrel, backups })).name));
  return (options) => restoreCatalog(home.carrel, backup, { by: "test", ...options });
}

const LOSSES = [
  ["the first action is lost", () => lose(0)],
  ["the last action is lost", () => lose(-1)],
  ["all actions are lost", () => catalog.store.deleteAll("actions/")],
  ["an action is damaged", async () => catalog.store.put(await keyOf(-1), "{")],
];

it.each(LOSSES)("decides nothing when %s, until it is restored", async (_, harm) => {
  const restore = await backedUp();
  await harm();
  await expect(fieldsOf()).rejects.toThrow(/has lost|Cannot read/);
  expect(await restore()).toMatchObject({ lost: 0, closed: [] });
  expect(await fieldsOf()).toEqual({ title: "Council", rights: "Open", access: "public" });
});

it.each(LOSSES)("goes on with nothing public when %s and that is accepted", async (_, harm) => {
  await backedUp();
  await set({ access: "public" });
  await harm();
  expect((await acceptLoss(catalog, { by: "test" })).lost).toBeGreaterThan(0);
  expect((await fieldsOf())?.access).not.toBe("public");
  await set({ access: "public" });
  expect([(await fieldsOf()).access, (await acceptLoss(catalog, { by: "test" })).lost]).toEqual([
    "public",
    0,
  ]);
});

it.each([
  ["gone", () => catalog.store.deleteAll(MARK)],
  ["put back", (mark) => catalog.store.put(MARK, mark)],
])("restores an action that is newer than the backup, if it is lost and its mark is %s", async (_, harm) => {
  const restore = await backedUp();
  const mark = await catalog.store.get(MARK);
  await set({ rights: "Closed" });
  await Promise.all([lose(-1), harm(mark)]);
  await expect(fieldsOf()).rejects.toThrow("has lost 1 of");
  expect(await restore()).toMatchObject({ restored: 1, lost: 0 });
  expect((await fieldsOf()).rights).toBe("Closed");
});

it("closes collections at a restore if nothing is left to say how far the actions came", async () => {
  const restore = await backedUp();
  await set({ access: "private" });
  await Promise.all([lose(-1), catalog.store.deleteAll(MARK), home.carrel.derived.deleteAll("actions/")]);
  expect(await restore()).toMatchObject({ lost: 0, closed: [{ collection: "c" }] });
  expect((await fieldsOf()).access).toBe("private");
});

it("starts a new installation beside what an earlier one derived", async () => {
  await set({ title: "Council" });
  await Promise.all([catalog.store.deleteAll(""), home.eraseIndex()]);
  await pair(catalog, home.carrel.index);
  expect(await fieldsOf()).toBeUndefined();
});

it("lets curators write at once, and misses any one of their actions", async () => {
  await Promise.all([..."abcdef"].flatMap((id) => [set({ title: id }, id), catalog.curation()]));
  expect((await catalog.curation()).collections.size).toBe(6);
  await lose(0);
  await expect(fieldsOf()).rejects.toThrow("has lost 1 of");
  await set({ title: "Later" });
  await expect(fieldsOf()).rejects.toThrow("has lost 1 of");
});

it.each([[["actions/"]], [["actions/", "marks/"]]])(
  "keeps a newer decision over a restored one after the loss of %j",
  async (folders) => {
    const restore = await backedUp();
    for (const folder of folders) await catalog.store.deleteAll(folder);
    await home.carrel.derived.deleteAll("actions/");
    await set({ access: "private" });
    await restore({ keepAccess: true });
    expect(await fieldsOf()).toMatchObject({ title: "Council", access: "private" });
    expect(await restore()).toEqual({ restored: 0, lost: 0, closed: [] });
  },
);

it.each([
  [false, "private"],
  [true, "public"],
])("restores a lost catalog with keepAccess %s as %s", async (keepAccess, access) => {
  const restore = await backedUp();
  await catalog.store.deleteAll("");
  await restore({ keepAccess });
  expect((await fieldsOf()).access).toBe(access);
});

it("keeps a removed crawl removed when its file is copied and then deleted, until it is asked for", async () => {
  const bytes = await about("a");
  const { id } = await home.add("c/a.wacz", bytes);
  const run = (job) => home.jobs.push(job) && home.settle();
  await run(...(await askForRemoval(home.carrel.catalog, [await home.carrel.catalog.crawl(id)], "test")));
  await home.add("c/b.wacz", bytes);
  await home.remove("c/a.wacz");
  await run({ kind: "sweep" });
  expect([await home.urls("common"), await catalog.crawls()]).toEqual([[], []]);
  await run({ kind: "ingest", key: "c/b.wacz", revive: await revivalNow(catalog) });
  expect(await home.urls("common")).toHaveLength(1);
});
