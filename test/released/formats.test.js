import { cp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { FORMAT } from "../../shared/catalog/format.ts";
import { ask, workplace } from "../cli/command.js";
import { lookUp, replayed } from "../portal/sites.js";

/** The other pages are withdrawn, embargoed, held, private, unpublished, removed, replaced or lost. */
const PUBLIC = ["budgets", "bylaws", "letters", "minutes", "otters", "revisions"];
const HIDDEN = ["diaries", "embargoes", "holds", "novelties", "pupils", "returns", "tenders"];

/** Links that citations of format 1 gave: by time and URL, and with the crawl. */
const CITED = {
  "/web/20240301100000/https://example.org/minutes": "d30e9898169d",
  "/web/20240301100000~1a0fbb52f0d9/https://example.org/revisions": "1a0fbb52f0d9",
  "/web/20240301100000~057435aa1082/https://example.org/bylaws": "057435aa1082",
};

const formats = (await readdir(import.meta.dirname)).filter((name) => name.startsWith("format-"));

it("has a stored home of the format that this Carrel writes", () => {
  expect(formats).toContain(`format-${FORMAT}`);
});

describe.each(formats)("what was stored in %s", async (format) => {
  const stored = (name) => join(import.meta.dirname, format, name);
  const listed = JSON.parse(await readFile(stored("listed.json"), "utf8"));
  const [, ...report] = (await readFile(stored("report.csv"), "utf8")).split("\n");

  async function expectWhole({ json, path, run, serve }, only) {
    const isWanted = (collection) => !only || collection === only;
    const crawls = listed.crawls.filter(({ collection }) => isWanted(collection));
    expect(await json("crawl", "list")).toMatchObject(crawls);
    expect(await json("collection", "list")).toMatchObject(
      listed.collections.filter(({ id }) => isWanted(id)),
    );
    expect(await json("restrict", "list")).toMatchObject(listed.restrictions);
    const events = report.filter((line) => isWanted(line.split(",")[1]));
    expect((await run("verify", "--report", "csv")).stdout.split("\n")).toEqual(
      expect.arrayContaining(events),
    );

    const { listening, replayUrl } = await serve("--bind", "127.0.0.1");
    const read = async (path) => (await ask(listening.portal, path)).body;
    const { results } = JSON.parse(await read("/api/search?q=about"));
    expect(results.map(({ url }) => url.split("/").at(-1)).sort()).toEqual(PUBLIC);
    for (const [link, crawl] of Object.entries(CITED)) {
      const { status, body } = await ask(listening.portal, link);
      expect([status, body], link).toEqual([200, expect.stringContaining(`/crawl/${crawl}`)]);
    }
    const letter = crawls.find(({ key }) => key === "donors/letter.wacz");
    expect(await read(`/crawl/${letter.id}`)).toContain("Released by the donor");

    const replay = { request: (path, init) => fetch(replayUrl + path, init) };
    const questionOf = (word, { id }) => ({ crawl: id, ts: "2024", url: `https://example.org/${word}` });
    const bare = crawls.find(({ key }) => key === "town-council/bare.warc.gz");
    for (const word of PUBLIC) expect(String(await replayed(replay, questionOf(word, bare)))).toContain(word);
    for (const crawl of crawls) {
      for (const word of HIDDEN)
        expect(await lookUp(replay, questionOf(word, crawl))).toEqual({
          lack: "This address was not captured.",
        });
    }
    expect(await read(`/crawl/${bare.id}`)).not.toMatch(/cannot be replayed|\/files\//);
    expect(await readdir(path("home/derived/copies")).catch(() => [])).toEqual([]);
  }

  it("opens whole as a home on another disk, with no index", async () => {
    const place = await workplace();
    await cp(stored("home"), place.path("home"), { recursive: true });
    const indexed = await place.json("index");
    expect(indexed.map(({ id }) => id).sort()).toEqual(listed.crawls.map(({ id }) => id).sort());
    await expectWhole(place);
  });

  it("is restored whole from its backup", async () => {
    const place = await workplace();
    await cp(stored("home"), place.path("home"), { recursive: true });
    await rm(place.path("home/catalog"), { recursive: true });
    await place.json("catalog", "restore", "--keep-access");
    await place.run("index");
    await expectWhole(place);
  });

  it("is imported whole from its export", async () => {
    const place = await workplace();
    await place.run("collection", "import", stored("export"));
    await expectWhole(place, "town-council");
  });
});

it("shows the sentences of format 1 as they were stored", async () => {
  const { json, path, run: command } = await workplace();
  await cp(join(import.meta.dirname, "format-1/home"), path("home"), { recursive: true });
  await json("index");
  async function addInFormat1(key, fields) {
    const file = path(`home/catalog/${key}.json`);
    await writeFile(
      file,
      JSON.stringify({ ...JSON.parse(await readFile(file, "utf8")), ...fields, format: 1 }),
    );
  }
  const warnings = [
    { code: "damaged-warc", message: "it {ends} early (a.warc, byte 7)", member: "a.warc", offset: 7 },
  ];
  await addInFormat1("crawls/d30e9898169d", { warnings, error: { message: "it failed", passing: false } });
  const run = {
    ended: new Date().toISOString(),
    passedOver: { "not finished": 2, "reviewed below 3": 1 },
    failures: [{ crawl: "voles", error: "it was not kept" }],
    notes: ["The limit of 1 was reached"],
  };
  await addInFormat1("imports/runs/cd9ac65fa5141d6d", run);
  expect(await json("crawl", "show", "d30e9898169d")).toMatchObject({ warnings, error: "it failed" });
  const { stdout } = await command("status", "--json");
  expect(JSON.parse(stdout).sources).toMatchObject([{ lastRun: run }]);
});
