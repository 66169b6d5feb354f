import { rename } from "node:fs/promises";
import { expect, it } from "vitest";
import { ask, saying, workplace } from "../cli/command.js";
import { wacz } from "../support/wacz.js";
import { colourOf, picture } from "./pictures.js";

async function withCrawl(bytes = saying("harbours")) {
  const place = await workplace();
  const [crawl] = await place.json("index", await place.write("a.wacz", bytes), "--collection", "town");
  return { ...place, crawl };
}

it("shows a finding aid and a note that were set in several steps, from files as Windows saves them", async () => {
  const { json, run, write, serve, crawl } = await withCrawl();
  await write("aid.md", Buffer.from("\ufeff# Café\r\n\r\nGathered *weekly*.\r\n", "utf16le"));
  await json(
    "collection",
    "set",
    "town",
    "--narrative-file",
    "aid.md",
    "--subject",
    "Roads",
    "--subject",
    "Tax",
  );
  expect(await json("collection", "set", "town", "--creator", "The clerk")).toMatchObject({
    creator: "The clerk",
    subjects: ["Roads", "Tax"],
    narrative: "# Café\n\nGathered *weekly*.\n",
  });
  await write("old.md", Buffer.from("Café", "latin1"));
  expect(await run("crawl", "set", crawl.id, "--note-file", "old.md")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("old.md: it is not UTF-8"),
  });
  await json("crawl", "set", crawl.id, "--note", "Stopped **early**");
  const { portal } = (await serve()).listening;
  expect((await ask(portal, "/collection/town")).body).toContain("<h3>Café</h3>");
  expect((await ask(portal, `/crawl/${crawl.id}`)).body).toContain("Stopped <strong>early</strong>");
});

it("refiles a crawl with its id and history, for good, and widens access only when told to", async () => {
  const { json, run, path, crawl } = await withCrawl();
  const filedIn = async () =>
    (await json("search", "harbours")).results.map((hit) => [hit.crawl, hit.collection]);
  await json("collection", "set", "open", "--access", "public");
  expect(await run("crawl", "set", crawl.id, "--collection", "open")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Add --release"),
  });
  expect(await filedIn()).toEqual([[crawl.id, "town"]]);

  await json("collection", "set", "vault", "--access", "private");
  const { id, key, added, sha256, pages } = crawl;
  expect(await json("crawl", "set", id, "--collection", "vault")).toMatchObject({
    id,
    key,
    added,
    sha256,
    pages,
    collection: "vault",
  });
  await rename(path("home/archive/town/a.wacz"), path("home/archive/town/b.wacz"));
  await json("index");
  expect(await filedIn()).toEqual([[id, "vault"]]);

  await json("crawl", "set", id, "--collection", "open", "--release");
  expect(await filedIn()).toEqual([[id, "open"]]);
});

it("pins a file or a captured image as a thumbnail, and refuses what is neither", async () => {
  const image = { url: "https://town.example/mayor.png", mime: "image/png", body: await picture("green") };
  const { json, run, write, serve, crawl } = await withCrawl(wacz({ records: [image] }));
  for (const bad of [await write("a.svg", "<svg/>"), "https://town.example/none.png", "absent.png"])
    expect((await run("crawl", "set", crawl.id, "--thumbnail", bad)).status, bad).toBe(2);
  await json("crawl", "set", crawl.id, "--thumbnail", image.url);
  await json("collection", "set", "town", "--thumbnail", await write("a.png", picture("red")));
  const { portal } = (await serve()).listening;
  const shown = async (query) =>
    colourOf(await (await fetch(`http://${portal}/thumbnail?${query}`)).arrayBuffer());
  expect([await shown(`crawl=${crawl.id}`), await shown("collection=town")]).toEqual(["green", "red"]);
});
