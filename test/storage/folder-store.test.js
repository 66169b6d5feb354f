import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, symlink, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { afterEach, beforeEach, expect, it } from "vitest";
import { BadInputError, ObjectChangedError, SetupError } from "../../shared/base/errors.ts";
import { FolderStore } from "../../shared/storage/folder-store.ts";

let top;
let root;
let store;
beforeEach(async () => {
  top = await mkdtemp(join(tmpdir(), "carrel-folder-"));
  root = join(top, "root");
  await mkdir(root);
  store = new FolderStore(root);
});
afterEach(() => rm(top, { recursive: true }));
const keys = async (prefix = "") =>
  (await Readable.from(store.list(prefix)).toArray()).map(({ key }) => key).sort();

it.each(["../outside", "a/../../outside", "/outside", "a//b", ".", "a\0b"])(
  "refuses the key %j",
  async (key) => {
    await expect(store.put(key, "x")).rejects.toThrow(BadInputError);
    await expect(store.get(key)).rejects.toThrow(BadInputError);
    await expect(store.deleteAll(`${key}/`)).rejects.toThrow(BadInputError);
    expect(await readdir(top)).toEqual(["root"]);
  },
);

it("throws when its root is gone, and does not make a new one", async () => {
  await store.put("a/b", "x");
  const source = store.open(await store.head("a/b"));
  await rename(root, join(top, "unplugged"));
  for (const use of [
    () => store.head("a/b"),
    () => store.get("a/b"),
    keys,
    () => store.put("a/c", ""),
    () => source.read(0, 1),
  ]) {
    await expect(use()).rejects.toThrow(SetupError);
  }
  expect(existsSync(root)).toBe(false);
});

it("follows links to files and folders, but not in circles", async () => {
  await mkdir(join(top, "disk"));
  await writeFile(join(top, "disk/a.wacz"), "abc");
  await symlink(join(top, "disk"), join(root, "linked"));
  await symlink(join(top, "disk/a.wacz"), join(root, "b.wacz"));
  await symlink(root, join(top, "disk/loop"));
  await symlink(join(top, "nowhere"), join(root, "dangling.wacz"));
  expect(await keys()).toEqual(["b.wacz", "linked/a.wacz"]);
  expect(String(await store.open(await store.head("b.wacz")).read(0, 9))).toBe("abc");
  await rename(join(top, "disk"), join(top, "unplugged"));
  await expect(store.head("linked/a.wacz")).rejects.toThrow(SetupError);
});

it("shows nothing of an object that is still being created", async () => {
  const body = new PassThrough();
  const created = store.create("slow.wacz", body);
  body.write("half");
  await expect.poll(() => readdir(root)).toHaveLength(1);
  expect(await keys()).toEqual([]);
  body.end();
  await created;
  expect(await readdir(root)).toEqual(["slow.wacz"]);
});

it("lets one of several racing creators win", async () => {
  const bodies = ["a", "b", "c", "d"];
  const won = await Promise.all(bodies.map((body) => store.create("one", Readable.from([body]))));
  expect(bodies.filter((_, i) => won[i])).toEqual([String(await store.get("one"))]);
  expect(await readdir(root)).toEqual(["one"]);
});

it("clears away what a killed copy left long ago", async () => {
  for (const name of [".carrel-0a.tmp", ".carrel-0b.tmp"]) await writeFile(join(root, name), "half");
  await utimes(join(root, ".carrel-0a.tmp"), 1, 1);
  await store.create("x", Readable.from(["x"]));
  expect((await readdir(root)).sort()).toEqual([".carrel-0b.tmp", "x"]);
});

it("notices a rewrite of the same size, and dates a copy that kept an old time as new", async () => {
  await store.put("a", "one");
  const source = store.open(await store.head("a"));
  await writeFile(join(root, "a"), "two");
  await utimes(join(root, "a"), 1000, 1000);
  await expect(source.read(0, 3)).rejects.toThrow(ObjectChangedError);
  expect((await store.head("a")).writtenAt).toBeGreaterThan(Date.now() - 600_000);
});
