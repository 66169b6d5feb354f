import { createHash, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, readFile, rename, rm } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { ZipFile } from "yazl";
import { fingerprintOf } from "../../shared/storage/fingerprint.ts";
import { bufferSource } from "../support/buffer-source.js";
import { warc } from "../support/wacz.js";
import { saying, workplace } from "./command.js";

const keysOf = (crawls) => crawls.map(({ key }) => key);

it("copies, indexes and hashes a file before it returns", async () => {
  const { write, json, path } = await workplace();
  const bytes = await saying("otters");
  const [crawl] = await json("index", await write("a b.wacz", bytes), "--collection", "My Crawl");
  expect(crawl).toMatchObject({
    collection: "my-crawl",
    key: "my-crawl/a b.wacz",
    status: "indexed",
    pages: 1,
    sha256: createHash("sha256").update(bytes).digest("hex"),
    signature: { kind: "none", verdict: "unsigned" },
    error: null,
  });
  expect(await readFile(path("home/archive/my-crawl/a b.wacz"))).toEqual(bytes);
  expect((await json("search", "otters")).results).toMatchObject([{ crawl: crawl.id }]);
  expect(await json("collection", "list")).toMatchObject([
    { id: "my-crawl", title: "My Crawl", access: "unpublished" },
  ]);
});

it("stores the same bytes once in a collection, and other bytes under a new name", async () => {
  const { write, json, path } = await workplace();
  const bytes = await saying("otters");
  await write("in/a/x.wacz", bytes);
  await write("in/b/copy.WACZ", bytes);
  await write("in/c/x.wacz", saying("herons"));
  await write("in/notes.txt", "passed over");
  const first = await json("index", "in", "--collection", "c");
  expect(keysOf(first)).toEqual(["c/x.wacz", "c/x.wacz", "c/x-2.wacz"]);
  expect(await json("index", "in", "--collection", "c")).toEqual(first);
  expect(await readdir(path("home/archive/c"))).toEqual(["x-2.wacz", "x.wacz"]);
  expect(keysOf(await json("index", "in/a", "--collection", "d"))).toEqual(["d/x.wacz"]);
});

it("keeps two files that differ only in the middle", async () => {
  const { write, run } = await workplace();
  const zip = new ZipFile();
  zip.addBuffer(randomBytes(6 << 20), "filler", { compress: false });
  zip.end();
  const one = await buffer(zip.outputStream);
  const two = Buffer.from(one);
  two[3 << 20] ^= 1;
  expect(await fingerprintOf(bufferSource("", two))).toBe(await fingerprintOf(bufferSource("", one)));
  const { stdout } = await run(
    "index",
    await write("1.wacz", one),
    await write("2.wacz", two),
    "--collection",
    "c",
    "--json",
  );
  expect(keysOf(JSON.parse(stdout))).toEqual(["c/1.wacz", "c/2.wacz"]);
});

it("does not give a missing crawl's name to other bytes", async () => {
  const { write, json, path } = await workplace();
  const [old] = await json("index", await write("x.wacz", saying("otters")), "--collection", "c");
  await rm(path("home/archive/c/x.wacz"));
  expect(await json("index")).toMatchObject([{ id: old.id, status: "missing" }]);
  expect(keysOf(await json("index", await write("x.wacz", saying("herons")), "--collection", "c"))).toEqual([
    "c/x-2.wacz",
  ]);
});

it("indexes a file inside the archive where it lies", async () => {
  const { write, json, path } = await workplace();
  const file = await write("home/archive/news/2024/x.wacz", saying("otters"));
  expect(keysOf(await json("index", file))).toEqual(["news/2024/x.wacz"]);
  expect(keysOf(await json("index", "home/archive/news", "--collection", "other"))).toEqual([
    "news/2024/x.wacz",
  ]);
  expect(await readdir(path("home/archive"))).toEqual(["news"]);
});

it("gives each bad input a failed entry, stores no junk, and goes on", async () => {
  const { write, run, path } = await workplace();
  const inputs = [
    [await write("junk.wacz", "hello"), /not a ZIP/],
    [await write("empty.wacz", ""), /empty/],
    ["absent.wacz", /no such file/],
    [await write("bare.warc.gz", "x"), /not a WARC or ARC/],
    ["ftp://127.0.0.1/a.wacz", /not an http/],
    [await write("cut.wacz", (await saying("herons")).subarray(0, 20)), /ZIP/i],
  ];
  const good = await write("good.wacz", saying("otters"));
  const { status, stdout } = await run(
    "index",
    ...inputs.map(([name]) => name),
    good,
    "--collection",
    "c",
    "--json",
  );
  expect(status).toBe(1);
  const entries = JSON.parse(stdout);
  expect(entries).toMatchObject([
    ...inputs.map(([input, error]) => ({ input, status: "failed", error: expect.stringMatching(error) })),
    { status: "indexed" },
  ]);
  expect(Object.keys(entries[0])).toEqual(Object.keys(entries.at(-1)));
  expect(await readdir(path("home/archive/c"))).toEqual(["cut.wacz", "good.wacz"]);
});

it("keeps different names apart, and a curator's title as it is", async () => {
  const { write, json } = await workplace();
  const file = await write("x.wacz", saying("otters"));
  const folderFor = async (name) => (await json("index", file, "--collection", name))[0].collection;
  const folders = [];
  for (const name of ["C++", "C#", "C", "市議会 記録", "../Up"]) folders.push(await folderFor(name));
  expect(folders).toEqual(["c", "c-2", "c-3", "市議会-記録", "up"]);
  await json("collection", "set", "C#", "--title", "Sharp");
  expect([await folderFor("C#"), await folderFor("Sharp")]).toEqual(["c-2", "c-2"]);
  expect(await json("collection", "list")).toContainEqual(
    expect.objectContaining({ id: "c-2", title: "Sharp" }),
  );
});

it("lets several commands add one file to a new home at once", async () => {
  const { write, json, runBuilt } = await workplace();
  const file = await write("x.wacz", saying("otters"));
  const ended = await Promise.all(
    [1, 2, 3].map(() => runBuilt("index", file, "--collection", "c", "--json")),
  );
  expect(ended).toMatchObject(Array(3).fill({ status: 0 }));
  const results = ended.map(({ stdout }) => JSON.parse(stdout));
  const crawls = await json("crawl", "list");
  expect(keysOf(crawls)).toEqual(["c/x.wacz"]);
  expect(results.flat().map(({ id }) => id)).toEqual(Array(3).fill(crawls[0].id));
});

it("loses nothing when derived/ is deleted, and does not pass an empty index off as whole", async () => {
  const { write, json, run, path } = await workplace();
  const [{ id, sha256 }] = await json("index", await write("x.wacz", saying("otters")), "--collection", "c");
  await rm(path("home/derived"), { recursive: true });
  await json("collection", "set", "c", "--access", "private");
  expect(await run("search", "otters")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("carrel index"),
  });
  await json("index", await write("y.wacz", saying("herons")), "--collection", "c");
  expect((await json("search", "otters")).results).toMatchObject([{ crawl: id }]);
  await rm(path("home/derived"), { recursive: true });
  expect(await json("index")).toMatchObject([{ id, sha256, status: "indexed" }, { status: "indexed" }]);
  expect((await json("search", "otters")).total).toBe(1);
  expect(await json("collection", "list")).toMatchObject([{ access: "private" }]);
});

it("halts when the archive has vanished, and refuses a catalog that has", async () => {
  const { write, json, run, path } = await workplace();
  await json("index", await write("x.wacz", saying("otters")), "--collection", "c");
  await rename(path("home/archive"), path("unplugged"));
  for (const args of [[], ["x.wacz", "--collection", "c"]]) {
    expect(await run("index", ...args)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("Cannot reach"),
    });
  }
  expect(existsSync(path("home/archive"))).toBe(false);
  expect(await json("crawl", "list")).toMatchObject([{ status: "indexed" }]);
  await rm(path("home/catalog"), { recursive: true });
  expect(await run("search", "otters")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("installation"),
  });
});

it("ends with the cause when its job is given up", async () => {
  const { write, run } = await workplace();
  await write("home/catalog/crawls", "a file where a folder must be");
  const { status, stdout } = await run(
    "index",
    await write("x.wacz", saying("otters")),
    "--collection",
    "c",
    "--json",
  );
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject([
    { key: "c/x.wacz", error: expect.stringMatching(/given up.*crawls/) },
  ]);
});

it("brings back a removed crawl when its file is named, and not when its folder is", async () => {
  const { write, json, run } = await workplace();
  const file = await write("home/archive/c/x.wacz", saying("otters"));
  const [{ id }] = await json("index", file);
  await run("crawl", "delete", id);
  expect((await run("index", "home/archive/c")).stdout).toContain("removed. To bring it back");
  expect(await json("index", file)).toMatchObject([{ id, status: "indexed", removed: null }]);
});

it("says that a bare WARC replays in place, and one gzipped whole from an access copy", async () => {
  const { write, json, run } = await workplace();
  const records = ["otters", "voles"].map((word) => ({ url: `https://example.org/${word}`, html: word }));
  const shown = async (name, bytes) => {
    const [{ id }] = await json("index", await write(`home/archive/c/${name}`, bytes));
    return (await run("crawl", "show", id)).stdout;
  };
  expect(await shown("x.warc.gz", warc(records).bytes)).toMatch(/Replay +from the file itself/);
  const whole = gzipSync(warc(records, { gzip: false }).bytes);
  expect(await shown("y.warc.gz", whole)).toMatch(/Replay +from an access copy/);
});
