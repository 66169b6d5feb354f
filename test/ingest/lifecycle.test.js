import { rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { runJob } from "../../shared/app/run-job.ts";
import { checkPair, pair } from "../../shared/crawls/installation.ts";
import { COPY_PATIENCE_MS } from "../../shared/ingest/ingest-job.ts";
import { compileScope, EVERYTHING } from "../../shared/model/scope.ts";
import { searchPages } from "../../shared/search/search-pages.ts";
import { ENGINES } from "../support/engines.js";
import { testHome } from "../support/home.js";
import { describeWith } from "../support/needs.js";
import { page, sha256, wacz } from "../support/wacz.js";

const saying = (word) =>
  wacz({ pages: [{ url: `https://a.example/${word}`, html: page("T", `common ${word}`) }] });
const [OLD, NEW] = await Promise.all([saying("old"), saying("new")]);

for (const engine of ENGINES) {
  describeWith(engine.needs, `a crawl on ${engine.name}`, () => {
    let home;
    let catalog;
    beforeEach(async () => {
      home = await testHome({ engine });
      ({ catalog } = home.carrel);
    });
    afterEach(() => {
      vi.useRealTimers();
      return home.close();
    });
    const run = (...jobs) => home.jobs.push(...jobs) && home.settle();
    const setAccess = (collection, access) =>
      catalog.record({ kind: "set-collection", collection, fields: { access } }, "test");
    const publicTotal = async () =>
      (
        await searchPages(home.carrel.index, compileScope(await catalog.curation(), "public"), {
          q: "common",
        })
      ).total;

    it("keeps its id and swaps its pages when its file is replaced, even in mid-ingest", async () => {
      const before = await home.add("c/a.wacz", OLD);
      await home.drop("c/a.wacz", saying("between"));
      for (let i = 0; i < 5; i++) await runJob(home.carrel, home.jobs.shift(), { deadline: 0 });
      expect(await home.add("c/a.wacz", NEW)).toMatchObject({ id: before.id, pages: 1, sha256: sha256(NEW) });
      expect(await home.urls("common")).toEqual(["https://a.example/new"]);
    });

    it("stays listed as missing, out of search, until its file is back", async () => {
      const { id } = await home.add("c/a.wacz", OLD);
      await home.remove("c/a.wacz");
      await home.settle();
      expect(await home.urls("common")).toEqual([]);
      expect(await home.carrel.index.crawl(EVERYTHING, id)).toMatchObject({ status: "missing", pages: 0 });
      expect(await home.add("c/a.wacz", OLD)).toMatchObject({ id, status: "indexed", pages: 1 });
    });

    it("is unchanged by repeated triggers, and none is made of what is no archive", async () => {
      const crawl = await home.add("c/a.wacz", OLD);
      for (const key of ["c/notes.txt", "c/._a.wacz", "c/a.wacz.part"]) await home.drop(key, OLD);
      await run(
        { kind: "ingest", key: "c/a.wacz" },
        { kind: "ingest", key: "c/never.wacz" },
        { kind: "sweep" },
      );
      expect(await catalog.crawls()).toEqual([crawl]);
    });

    it("is filed by its first folder, letter for letter", async () => {
      const keys = ["top.wacz", "My Crawl/a.wacz", "my-crawl/deep/a.wacz", "図書館/a+b 100%.wacz"];
      const collections = [];
      for (const key of keys) collections.push((await home.add(key, OLD)).collection);
      expect(collections).toEqual(["unsorted", "My Crawl", "my-crawl", "図書館"]);
    });

    it.each(["new", "old"])(
      "keeps its id when its file is moved, if the %s key is seen first",
      async (first) => {
        const { id } = await home.add("c/a.wacz", OLD);
        await home.move("c/a.wacz", "d/b.wacz");
        if (first === "old") home.jobs.reverse();
        await home.settle();
        expect(await catalog.crawls()).toMatchObject([
          { id, collection: "d", status: "indexed", formerKeys: ["c/a.wacz"] },
        ]);
        expect((await home.search("common")).results).toMatchObject([{ collection: "d", captures: 1 }]);
        expect((await home.add("c/a.wacz", NEW)).id).not.toBe(id);
      },
    );

    it("stays where a curator refiled it when its file is renamed within its folder", async () => {
      await home.add("c/a.wacz", OLD);
      await home.refile("c/a.wacz", "d");
      await home.settle();
      await home.move("c/a.wacz", "c/b.wacz");
      await home.settle();
      expect(await catalog.crawls()).toMatchObject([{ collection: "d", source: { key: "c/b.wacz" } }]);
    });

    it.each([
      ["moved", () => home.move("closed/a.wacz", "open/a.wacz")],
      ["copied", () => home.drop("open/a.wacz", OLD)],
      ["copied over another", () => home.add("open/a.wacz", NEW).then(() => home.drop("open/a.wacz", OLD))],
    ])(
      "is not published by being %s from a private collection, until a curator releases it",
      async (_, act) => {
        await setAccess("closed", "private");
        await setAccess("open", "public");
        await home.add("closed/a.wacz", OLD);
        await act();
        await home.settle();
        expect(await publicTotal()).toBe(0);
        await catalog.record(
          { kind: "release-crawl", crawl: (await catalog.crawlAt("open/a.wacz")).id },
          "test",
        );
        expect(await publicTotal()).toBe(1);
      },
    );

    it("is not made of a half-copied file, until that has lain still for a while", async () => {
      await writeFile(home.pathOf("a.wacz"), OLD.subarray(0, 600));
      await writeFile(home.pathOf("b.wacz"), Buffer.alloc(600));
      await run({ kind: "sweep" });
      expect(await catalog.crawls()).toEqual([]);

      await writeFile(home.pathOf("b.wacz"), NEW);
      vi.useFakeTimers({
        toFake: ["Date"],
        now: Date.now() + COPY_PATIENCE_MS + 1000,
        shouldAdvanceTime: true,
      });
      await run({ kind: "sweep" });
      expect((await catalog.crawlAt("a.wacz")).warnings[0].code).toBe("truncated");
      expect(await catalog.crawlAt("b.wacz")).toMatchObject({ pages: 1, warnings: [] });
    });

    it("is mended by the sweep when its events were lost", async () => {
      for (const key of ["c/gone.wacz", "c/changed.wacz"]) await home.add(key, saying(key.slice(2, -5)));
      await home.remove("c/gone.wacz");
      await home.drop("c/changed.wacz", NEW);
      await home.drop("c/added.wacz", OLD);
      home.jobs.length = 0;
      await run({ kind: "sweep" });
      expect((await home.urls("common")).sort()).toEqual(["https://a.example/new", "https://a.example/old"]);
      expect(await run({ kind: "sweep" })).toBe(1);
    });

    it("is not called missing when the archive cannot be reached", async () => {
      await home.add("c/a.wacz", OLD);
      await rename(join(home.home, "archive"), join(home.home, "unplugged"));
      await expect(run({ kind: "sweep" })).rejects.toThrow("The sweep halted");
      await expect(run({ kind: "ingest", key: "c/a.wacz" })).rejects.toThrow();
      expect(await home.urls("common")).toHaveLength(1);
    });

    it("is marked failed when a passing fault outlasts its attempts, and the sweep tries again", async () => {
      await home.drop("c/a.wacz", OLD);
      const job = home.jobs.shift();
      vi.spyOn(home.carrel.index, "putPages").mockRejectedValueOnce(new Error("busy"));
      await expect(
        runJob(home.carrel, job, { deadline: Date.now() + 60_000, lastAttempt: true }),
      ).rejects.toThrow("busy");
      expect((await catalog.crawlAt("c/a.wacz")).error).toEqual({ message: "busy", passing: true });
      await run({ kind: "sweep" });
      expect(await home.urls("common")).toHaveLength(1);
    });

    it("is never shown through an empty or a foreign catalog", async () => {
      await home.add("c/a.wacz", OLD);
      await rm(join(home.home, "catalog", "installation.json"));
      await expect(pair(catalog, home.carrel.index)).rejects.toThrow("is empty");
      await expect(home.carrel.rules.decide("loopback")).rejects.toThrow("is empty");
      await catalog.setInstallation("another");
      await expect(checkPair(catalog, home.carrel.index)).rejects.toThrow("is installation another");
    });

    it("is not overwritten if a newer Carrel wrote its record", async () => {
      const crawl = await home.add("c/a.wacz", OLD);
      await catalog.store.put(`crawls/${crawl.id}.json`, JSON.stringify({ ...crawl, format: 99 }));
      await expect(home.add("c/a.wacz", NEW)).rejects.toThrow("it has format 99");
    });
  });
}
