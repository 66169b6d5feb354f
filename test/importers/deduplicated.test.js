import { describe, expect, it } from "vitest";
import { revisitJobsFor } from "../../shared/crawls/dependents.ts";
import { searchPages } from "../../shared/search/search-pages.ts";
import { appsOf, replayed, setCollection } from "../portal/sites.js";
import { browsertrix } from "./stand-ins.js";
import { deduplicated, passTime, syncingHome } from "./syncing.js";

async function town() {
  const server = await browsertrix(await deduplicated());
  const home = await syncingHome({ kind: "browsertrix", host: server.host });
  const { catalog, index, rules } = home.carrel;
  return Object.assign(home, {
    server,
    takeFirst: (into = "old") => home.sync({ crawl: "first", into }),
    takeLater: () => home.sync({ crawl: "later", into: "new" }),
    /** What the public finds of the later crawl, and whether its revisit replays. */
    async shown() {
      passTime(3000);
      const { scope } = await rules.decide("public");
      const { id } = await catalog.crawlAt("new/later.wacz");
      const { results } = await searchPages(index, scope, { q: "lighthouse", limit: 10 });
      const question = { crawl: id, ts: "20240601100000", url: "https://a.example/copy" };
      const payload = await replayed(appsOf(home.carrel, "public").replay, question);
      return { found: results.map(({ url }) => url).sort(), replays: `${payload}`.includes("lighthouse") };
    },
  });
}

const WHOLE = {
  found: ["https://a.example/", "https://a.example/copy"],
  replays: true,
};
const ALONE = { found: [], replays: false };

describe("a deduplicated crawl whose original was taken into another collection", () => {
  it("gets one copy of it, and is whole for search and replay", async () => {
    const home = await town();
    await setCollection(home.carrel, "new", { access: "public" });
    await home.takeFirst();
    await home.takeLater();
    expect(await home.shown()).toEqual(WHOLE);
    expect(await home.takeLater()).toMatchObject({ added: [], held: 2, notes: [] });
    expect((await home.takeFirst("third")).added).toEqual([]);
    expect(await home.keys()).toEqual(["new/first.wacz", "new/later.wacz", "old/first.wacz"]);
  });

  it("opens nothing of a private collection until a curator releases the copy", async () => {
    const home = await town();
    const { catalog, index } = home.carrel;
    await setCollection(home.carrel, "old", { access: "private" });
    await setCollection(home.carrel, "new", { access: "public" });
    await home.takeFirst();
    expect((await home.takeLater()).notes).toEqual([expect.stringContaining("is held until a curator")]);
    expect(await home.shown()).toEqual(ALONE);
    const copy = await catalog.crawlAt("new/first.wacz");
    await catalog.record({ kind: "release-crawl", crawl: copy.id }, "a curator");
    home.jobs.push(...(await revisitJobsFor(index, copy)));
    await home.settle();
    expect(await home.shown()).toEqual(WHOLE);
  });

  it("gets no copy before the original has been indexed, as it would inherit no rule", async () => {
    const home = await town();
    const { settle } = home;
    home.settle = async () => {};
    await home.takeFirst();
    home.settle = settle;
    expect(await home.takeLater()).toMatchObject({
      added: [{ key: "new/later.wacz" }],
      notes: [expect.stringContaining("not yet indexed")],
    });
    expect((await home.takeLater()).added).toMatchObject([{ key: "new/first.wacz" }]);
  });

  it("does not bring back an original that was moved and then removed", async () => {
    const home = await town();
    const key = "older/first.wacz";
    await home.takeFirst();
    await home.move("old/first.wacz", key);
    await home.settle();
    await home.removeCrawl(key);
    expect((await home.takeLater()).notes).toEqual([expect.stringContaining("which was removed here")]);
    expect(await home.keys()).toEqual(["new/later.wacz", key]);
  });
});

describe("a crawl that a curator has removed", () => {
  it.each([
    ["in another collection", "old"],
    ["in the same collection", "new"],
  ])("is not brought back by forcing one that needs it %s", async (_, into) => {
    const home = await town();
    await setCollection(home.carrel, "new", { access: "public" });
    await home.takeFirst(into);
    await home.removeCrawl(`${into}/first.wacz`);
    expect(await home.sync({ crawl: "later", into: "new" }, { force: true })).toMatchObject({
      added: [{ key: "new/later.wacz" }],
      notes: [expect.stringContaining("which was removed here")],
    });
    expect(await home.shown()).toEqual(ALONE);
  });

  it.each(["old", "new"])(
    "comes back only by force, when its copy in %s was the one removed",
    async (from) => {
      const home = await town();
      await home.takeLater();
      if (from === "old") await home.takeFirst();
      await home.removeCrawl(`${from}/first.wacz`);
      expect((await home.takeFirst("third")).added).toEqual([]);
      expect((await home.sync({ public: true, org: "lib", into: "third" })).added).toEqual([]);
      const forced = await home.sync({ crawl: "first", into: "third" }, { force: true });
      expect(forced.added).toMatchObject([{ key: "third/first.wacz" }]);
    },
  );
});

describe("a crawl that was taken only because another needs it", () => {
  it("is held once it arrives in a private collection, until a curator releases it", async () => {
    const home = await town();
    const { catalog } = home.carrel;
    await setCollection(home.carrel, "old", { access: "private" });
    await setCollection(home.carrel, "new", { access: "public" });
    await home.takeLater();
    await home.sync({ crawl: "first", into: "old" }, { dryRun: true });
    expect(await home.shown()).toEqual(WHOLE);
    expect((await home.takeFirst()).notes).toEqual([expect.stringContaining("new/first.wacz is held")]);
    expect(await home.shown()).toEqual(ALONE);
    await catalog.record(
      { kind: "release-crawl", crawl: (await catalog.crawlAt("new/first.wacz")).id },
      "a curator",
    );
    await home.takeFirst();
    expect((await home.shown()).replays).toBe(true);
  });

  it("is held too if it was still waiting to be indexed when it arrived there", async () => {
    const home = await town();
    await setCollection(home.carrel, "old", { access: "private" });
    await setCollection(home.carrel, "new", { access: "public" });
    const { settle } = home;
    home.settle = async () => {};
    await home.takeLater();
    home.settle = settle;
    await home.takeFirst();
    expect(await home.shown()).toEqual(ALONE);
  });

  it("still arrives in its own collection", async () => {
    const home = await town();
    await home.takeLater();
    expect((await home.takeFirst("new")).added).toEqual([]);
    expect((await home.takeFirst()).added).toMatchObject([{ key: "old/first.wacz" }]);
    expect((await home.takeFirst()).added).toEqual([]);
  });

  it("is not copied again, even by force, after their folder has been renamed", async () => {
    const home = await town();
    await home.takeLater();
    for (const name of ["first", "later"]) await home.move(`new/${name}.wacz`, `newer/${name}.wacz`);
    await home.settle();
    expect((await home.takeLater()).added).toEqual([]);
    expect((await home.sync({ into: "new" }, { force: true })).added).toEqual([]);
  });
});
