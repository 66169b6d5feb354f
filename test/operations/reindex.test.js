import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { runJob } from "../../shared/app/run-job.ts";
import { isIncomplete } from "../../shared/crawls/completeness.ts";
import { askForRemoval } from "../../shared/crawls/removals.ts";
import { addRestriction, liftRestriction } from "../../shared/crawls/restrictions.ts";
import { Rules } from "../../shared/crawls/rules.ts";
import { compileScope, EVERYTHING } from "../../shared/model/scope.ts";
import { discardIndex } from "../../shared/operations/discard.ts";
import { reindexState } from "../../shared/operations/reindex-state.ts";
import { setUpIndex } from "../../shared/operations/set-up.ts";
import { searchPages } from "../../shared/search/search-pages.ts";
import { ENGINES } from "../support/engines.js";
import { testHome } from "../support/home.js";
import { describeWith } from "../support/needs.js";
import { snapshotOf } from "../support/snapshot.js";
import { wacz } from "../support/wacz.js";
import { about, urlOf } from "./archives.js";

const html = "<title>T</title>common borrowed";
const ORIGINAL = await wacz({ pages: [{ url: urlOf("lent"), html }] });
const REVISIT = await wacz({
  pages: [{ url: urlOf("lent"), html, type: "revisit", ts: "2024-04-01T00:00:00Z" }],
});

const redirect = (from, to) => ({ url: urlOf(from), status: 302, headers: { Location: urlOf(to) } });
/** "near" leads to a page of this file, and "far" to a revisit of ORIGINAL's. */
const REDIRECTS = await wacz({
  pages: [
    { ...redirect("near", "hop"), text: "arrived nearby" },
    { ...redirect("far", "copy"), text: "arrived borrowed" },
  ],
  records: [
    redirect("hop", "end"),
    { url: urlOf("end"), html: "<title>T</title>nearby" },
    { url: urlOf("copy"), html, type: "revisit", ts: "2024-04-01T00:00:00Z" },
  ],
});

for (const engine of ENGINES) {
  describeWith(engine.needs, `reindexing ${engine.name}`, () => {
    let home;
    let carrel;
    beforeEach(async () => {
      home = await testHome({ engine });
      ({ carrel } = home);
    });
    afterEach(() => {
      vi.useRealTimers();
      return home.close();
    });
    const run = (...jobs) => home.jobs.push(...jobs) && home.settle();
    const step = (deadline = 0) => runJob(carrel, home.jobs.shift(), { deadline });
    const found = async () => (await home.urls("common")).sort();
    const last = async () => (await reindexState(carrel)).last;

    it("ends a crawl's rebuilding with no fault if the rebuild is cancelled under it", async () => {
      await home.add("c/a.wacz", about("a"));
      const { index } = carrel;
      const put = index.next.putCaptures.bind(index.next);
      const writes = vi.spyOn(index.next, "putCaptures").mockImplementation(async (captures) => {
        await index.cancelGeneration();
        return put(captures);
      });
      home.jobs.push({ kind: "reindex" });
      await home.settle();
      expect(writes.mock.settledResults).toMatchObject([{ type: "rejected" }]);
      expect([await index.nextGeneration(), await home.urls("common")]).toEqual([undefined, [urlOf("a")]]);
    });

    it("reports a rebuild's own fault where it cannot then ask whether it was cancelled", async () => {
      await home.add("c/a.wacz", about("a"));
      const { index } = carrel;
      vi.spyOn(index.next, "putCaptures").mockImplementationOnce(async () => {
        vi.spyOn(index, "nextGeneration").mockRejectedValue(new Error("no answer"));
        throw new Error("the write failed");
      });
      home.jobs.push({ kind: "reindex" });
      await expect(home.settle()).rejects.toThrow("the write failed");
    });

    it("carries over a crawl whose record is damaged, and says so", async () => {
      const { id } = await home.add("c/original.wacz", ORIGINAL);
      await carrel.catalog.store.put(`crawls/${id}.json`, "{");
      await run({ kind: "reindex" });
      expect(await found()).toEqual([urlOf("lent")]);
      expect((await last()).carried).toEqual([
        { crawl: id, key: "c/original.wacz", reason: expect.stringContaining(`crawls/${id}.json`) },
      ]);
    });

    it("gives the same answers at every step, revisits included, and leaves one generation", async () => {
      await home.add("c/revisit.wacz", REVISIT);
      await home.add("c/original.wacz", ORIGINAL);
      await home.add("c/bad.wacz", Buffer.from("no archive"));
      const before = await snapshotOf(carrel);
      const borrower = await carrel.catalog.crawlAt("c/revisit.wacz");
      for (home.jobs.push({ kind: "reindex" }); home.jobs.length > 0; ) {
        // The revisit is rebuilt before its original.
        home.jobs.sort((a, b) => (b.crawl === borrower.id) - (a.crawl === borrower.id));
        await step();
        expect((await home.search("borrowed")).total).toBe(2);
      }
      expect(await snapshotOf(carrel)).toEqual(before);
      expect(await reindexState(carrel)).toMatchObject({ underWay: null, last: { crawls: 3, carried: [] } });
      const { location } = carrel.index;
      const names = location.startsWith("http")
        ? Object.keys(await (await fetch(`${location}/_alias`)).json())
        : (await readdir(location)).filter((name) => !["live", "next"].includes(name));
      expect(new Set(names.map((name) => name.split("-").at(-1)))).toEqual(
        new Set([(await last()).generation]),
      );
    });

    it("reads the files, and so mends an index and a record that were wrong", async () => {
      const crawl = await home.add("c/a.wacz", about("a"));
      await carrel.index.dropDocuments(crawl.id);
      await carrel.catalog.saveCrawl({ ...crawl, pages: 7 });
      await run({ kind: "reindex" });
      expect(await found()).toEqual([urlOf("a")]);
      expect(await carrel.catalog.crawl(crawl.id)).toMatchObject({ pages: 1, sha256: crawl.sha256 });
    });

    it.each([1, 5, 18])("keeps what happens after %i of its turns", async (turns) => {
      const crawls = {};
      for (const name of ["deleted", "replaced", "moved", "removed", "withdrawn"])
        crawls[name] = await home.add(`c/${name}.wacz`, about(name));
      home.jobs.push({ kind: "reindex" });
      // Some crawls are finished early, and the others go a step at a time.
      for (let i = 0; i < turns; i++) await step(i % 7 === 1 ? Number.POSITIVE_INFINITY : 0);
      expect(await carrel.index.nextGeneration()).toBeDefined();
      await home.remove("c/deleted.wacz");
      await home.drop("c/replaced.wacz", about("new"));
      await home.move("c/moved.wacz", "d/moved.wacz");
      await home.drop("c/added.wacz", about("added"));
      home.jobs.push(...(await askForRemoval(carrel.catalog, [crawls.removed], "test")));
      await addRestriction(carrel, { url: urlOf("withdrawn"), reason: "asked" }, "test");
      // Without the sweep, which would mend what the rebuild had lost.
      while (home.jobs.length > 0) await (home.jobs[0].kind === "sweep" ? home.jobs.shift() : step());

      expect(await last()).toMatchObject({ crawls: 5 });
      const scope = compileScope(await carrel.catalog.curation(), "loopback");
      const { results } = await searchPages(carrel.index, scope, { q: "common" });
      expect(results.map(({ collection, url }) => `${collection} ${url}`).sort()).toEqual([
        `c ${urlOf("added")}`,
        `c ${urlOf("new")}`,
        `d ${urlOf("moved")}`,
      ]);
      const { catalog, crawls: copies } = await snapshotOf(carrel);
      expect(copies).toEqual(catalog);
    });

    it("carries over a crawl that is in cold storage, a turn at a time", async () => {
      const pages = Array.from({ length: 120 }, (_, i) => ({ url: urlOf(i), html: `<p>common ${i}` }));
      const records = Array.from({ length: 2000 }, (_, i) => ({ url: urlOf(`${i}.png`), mime: "image/png" }));
      const { id } = await home.add("c/cold.wacz", wacz({ pages, records }));
      const before = await snapshotOf(carrel);
      freeze(carrel.archive);
      for (home.jobs.push({ kind: "reindex" }); home.jobs.length > 0; ) await step();
      expect((await last()).carried).toEqual([
        { crawl: id, key: "c/cold.wacz", reason: "it is in cold storage" },
      ]);
      expect(await snapshotOf(carrel)).toEqual(before);
      expect((await home.search("common")).total).toBe(120);
    });

    it("counts a new index as complete without a crawl in cold storage, which a sweep brings back once restored", async () => {
      await home.add("c/cold.wacz", about("cold"));
      freeze(carrel.archive);
      await discardIndex(carrel);
      await run({ kind: "sweep" });
      await run({ kind: "sweep" });
      expect(await carrel.catalog.crawlAt("c/cold.wacz")).toMatchObject({ status: "failed" });
      expect([await found(), await isIncomplete(carrel)]).toEqual([[], false]);
      carrel.archive.open.mockRestore();
      await run({ kind: "sweep" });
      expect(await found()).toEqual([urlOf("cold")]);
    });

    it.each([
      ["read again", 0],
      ["carried over", 2],
    ])("keeps redirected pages under the rules for where they lead, when %s", async (_, carried) => {
      await home.add("c/original.wacz", ORIGINAL);
      const { id } = await home.add("c/redirects.wacz", REDIRECTS);
      const before = await snapshotOf(carrel);
      if (carried) freeze(carrel.archive);
      // The borrower goes first. The jobs that follow the switch would mend what the rebuild had lost.
      for (home.jobs.push({ kind: "reindex" }); !(await last()); await step())
        home.jobs.sort((a, b) => (b.crawl === id) - (a.crawl === id));
      expect((await last()).carried).toHaveLength(carried);

      const arrivals = async () => {
        const { scope } = await new Rules(carrel.catalog, carrel.index).decide("loopback");
        const { results } = await searchPages(carrel.index, scope, { q: "arrived" });
        return results.map(({ url }) => url).sort();
      };
      expect(await arrivals()).toEqual([urlOf("far"), urlOf("near")]);
      for (const [stop, left] of Object.entries({ hop: "far", end: "far", copy: "near", lent: "near" })) {
        const rule = await addRestriction(carrel, { url: urlOf(stop), reason: "asked" }, "test");
        expect(await arrivals(), stop).toEqual([urlOf(left)]);
        await liftRestriction(carrel, rule.id, "test");
      }
      await home.settle();
      expect(await snapshotOf(carrel)).toEqual(before);
    });

    it("goes on when its jobs and its work files were lost", async () => {
      for (const name of "ab") await home.add(`c/${name}.wacz`, about(name));
      home.jobs.push({ kind: "reindex" });
      for (let i = 0; i < 2; i++) await step(Number.POSITIVE_INFINITY);
      home.jobs.length = 0;
      expect((await reindexState(carrel)).underWay).toEqual({ done: 1, of: 2 });
      await rm(join(home.home, "derived", "reindex"), { recursive: true });
      await run({ kind: "reindex" });
      expect(await last()).toMatchObject({ crawls: 2 });
      expect(await found()).toHaveLength(2);
    });

    it("fills an index that was discarded during a rebuild and in the middle of a job", async () => {
      await home.add("c/a.wacz", about("a"));
      await runJob(carrel, { kind: "reindex" }, { deadline: 0 });
      await home.drop("c/b.wacz", about("b"));
      const saveCrawl = carrel.catalog.saveCrawl.bind(carrel.catalog);
      let during;
      carrel.catalog.saveCrawl = async (crawl) => {
        if (!during && crawl.status === "indexed" && crawl.source.key === "c/b.wacz") {
          await discardIndex(carrel);
          during = [await found(), await isIncomplete(carrel)];
        }
        return saveCrawl(crawl);
      };
      await home.settle();
      expect(during).toEqual([[], true]);
      expect(await found()).toEqual([urlOf("a"), urlOf("b")]);
      expect(await carrel.index.nextGeneration()).toBeUndefined();
    });

    it("discards no index of another installation", async () => {
      await home.add("c/a.wacz", about("a"));
      await carrel.catalog.setInstallation("another");
      await expect(discardIndex(carrel)).rejects.toThrow("belongs to installation");
      expect(await found()).toEqual([urlOf("a")]);
    });

    it("knows a lost index to be incomplete until its last crawl is back", async () => {
      for (const name of "ab") await home.add(`c/${name}.wacz`, about(name));
      const before = await snapshotOf(carrel);
      expect(await isIncomplete(carrel)).toBe(false);
      await home.eraseIndex();
      await carrel.derived.deleteAll("");
      await setUpIndex(carrel);
      vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
      while (home.jobs.length > 0) {
        vi.setSystemTime(Date.now() + 6000);
        const { crawls } = await carrel.index.crawls(EVERYTHING, { limit: 2 });
        expect(await isIncomplete(carrel)).toBe(
          crawls.filter(({ status }) => status === "indexed").length < 2,
        );
        await step();
      }
      expect(await snapshotOf(carrel)).toEqual(before);
    });
  });
}

/** Puts every file in cold storage. */
function freeze(archive) {
  const cause = Object.assign(new Error("cold"), { name: "InvalidObjectState" });
  vi.spyOn(archive, "open").mockImplementation(({ key, size }) => ({
    name: key,
    size,
    read: () => Promise.reject(new Error("it is in cold storage", { cause })),
  }));
}

describeWith(["opensearch"], "a new generation on OpenSearch", () => {
  it("takes a shard count, which the one after keeps", async ({ onTestFinished }) => {
    const home = await testHome({ engine: ENGINES[1] });
    onTestFinished(home.close);
    for (const shards of [2, undefined]) {
      home.jobs.push({ kind: "reindex", shards });
      await home.settle();
    }
    const pages = home.carrel.index.location.replace("*", "pages");
    const [{ settings }] = Object.values(await (await fetch(`${pages}/_settings`)).json());
    expect(settings.index.number_of_shards).toBe("2");
  });
});
