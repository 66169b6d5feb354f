import { expect, it } from "vitest";
import { saying, workplace } from "../cli/command.js";
import { wacz } from "../support/wacz.js";
import { COOKIE, pageOf } from "./files.js";

const KEY = "papers/login.wacz";
const loggedIn = () => wacz({ pages: [pageOf("members")], records: [COOKIE] });

it("publishes without reading, then allows downloads and names the file that is held back", async () => {
  const { write, json, run } = await workplace();
  await write(`home/archive/${KEY}`, loggedIn());
  await write("home/archive/papers/open.wacz", saying("otters"));
  await json("index");
  expect(await run("collection", "set", "papers", "--access", "public")).toMatchObject({
    status: 0,
    stderr: "",
  });
  expect(await json("collection", "list")).toMatchObject([{ access: "public", downloads: false }]);
  expect(await json("crawl", "show", KEY)).toMatchObject({ download: "not allowed", screening: null });
  expect(await run("crawl", "set", KEY, "--confirm-download")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("has not been read for credentials yet"),
  });

  const { status, stdout, stderr } = await run("collection", "set", "papers", "--downloads");
  expect([status, stdout]).toEqual([0, expect.stringContaining("public, downloads")]);
  expect(stderr).toMatch(/every record of 2 files.*1 file can be downloaded/s);
  expect(stderr).toContain(`${KEY} is held back from download, as 1 of its 2 records carries cookies`);
  expect((await run("crawl", "show", KEY)).stdout).toMatch(/Download +staff only, until a curator confirms/);

  expect(await json(.../"carrel (.*--confirm-download)"/.exec(stderr)[1].split(" "))).toMatchObject({
    download: "offered",
    screening: { records: 2, withCredentials: 1, unreadable: 0 },
  });
  expect((await run("collection", "set", "papers", "--downloads")).stderr).toBe(
    "2 files can be downloaded by the collection's readers\n",
  );
  await json("restrict", "add", "--crawl", KEY, "--reason", "Asked for");
  expect((await run("collection", "set", "papers", "--downloads")).stderr).toBe(
    `1 file can be downloaded by the collection's readers\n${KEY} is not offered, as some or all of it is withdrawn\n`,
  );
  expect((await json("crawl", "set", KEY, "--no-confirm-download")).download).toBe("held back");
  expect((await json("collection", "set", "papers", "--no-downloads")).downloads).toBe(false);
  expect((await json("crawl", "show", "papers/open.wacz")).download).toBe("not allowed");
});

it("says so when a later arrival is held back, and does not offer it on release", async () => {
  const { write, json, run } = await workplace();
  await json("collection", "set", "papers", "--downloads", "--hold-new");
  const { stderr } = await run("index", await write("login.wacz", loggedIn()), "--collection", "papers");
  expect(stderr).toContain(`${KEY} is held back from download`);
  expect(await json("crawl", "set", KEY, "--release")).toMatchObject({ heldBy: [], download: "held back" });
});
