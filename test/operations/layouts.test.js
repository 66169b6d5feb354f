import { expect, it, onTestFinished } from "vitest";
import { runJob } from "../../shared/app/run-job.ts";
import { pair } from "../../shared/crawls/installation.ts";
import { askForRemoval } from "../../shared/crawls/removals.ts";
import { addRestriction } from "../../shared/crawls/restrictions.ts";
import { compileScope } from "../../shared/model/scope.ts";
import { indexDefinition } from "../../shared/search/opensearch/mappings.ts";
import { Connection } from "../../shared/search/sqlite/connection.ts";
import { databaseOf, generationOf } from "../../shared/search/sqlite/generations.ts";
import { setCollection } from "../portal/sites.js";
import { testHome } from "../support/home.js";
import { describeWith } from "../support/needs.js";
import { about, urlOf } from "./archives.js";
import { openSearchBehind } from "./proxy.js";

const REFUSED = /another version of Carrel.*carrel reindex/;

async function homeBehind(meddle) {
  const home = await testHome();
  onTestFinished(home.close);
  home.carrel.index = await openSearchBehind(meddle);
  await pair(home.carrel.catalog, home.carrel.index);
  return home;
}

/** Each gives a home whose index lacks these columns, and the words of authors. */
const OLDER = {
  async SQLite(columns) {
    const home = await testHome();
    onTestFinished(home.close);
    const { index } = home.carrel;
    await index.close();
    const database = new Connection(databaseOf(index.location, generationOf(index.location, "live")));
    // Renamed, so that it also has a column that is no longer written.
    for (const [table, column] of columns)
      database.exec(`ALTER TABLE ${table} RENAME ${column} TO ${column}Once`);
    const [[words]] = database.rows("SELECT sql FROM sqlite_schema WHERE name = 'words'");
    database.exec(`DROP TABLE words; ${words.replace("author,", "")}; PRAGMA user_version = 1`);
    database.close();
    return home;
  },
  OpenSearch: (columns) =>
    homeBehind(({ method, url, body }, pass) => {
      const table = method === "PUT" && /-(pages|captures)-1$/.exec(url)?.[1];
      if (!table) return pass();
      const definition = JSON.parse(body);
      const { properties, _meta } = definition.mappings;
      for (const [, column] of columns.filter(([own]) => own === table)) delete properties[column];
      delete properties.authorWords;
      _meta.layout = "older";
      return pass(JSON.stringify(definition));
    }),
};

for (const [engine, older] of Object.entries(OLDER)) {
  describeWith(engine === "SQLite" ? [] : ["opensearch"], `an index on ${engine} that lacks a column`, () => {
    it("takes uploads and removals, and answers searches, before and during its rebuild", async () => {
      const home = await older([
        ["pages", "language"],
        ["pages", "lenderCrawl"],
        ["captures", "about"],
      ]);
      const { carrel, jobs } = home;
      const found = async () => (await home.urls("common")).sort();
      const [gone] = [await home.add("c/gone.wacz", about("gone")), await home.add("c/a.wacz", about("a"))];
      expect(await found()).toEqual(["a", "gone"].map(urlOf));

      await runJob(carrel, { kind: "reindex" }, { deadline: Number.POSITIVE_INFINITY });
      const rebuilding = jobs.splice(0);
      expect(await home.add("c/b.wacz", about("b"))).toMatchObject({ status: "indexed", pages: 1 });
      jobs.push(...(await askForRemoval(carrel.catalog, [gone], "test")));
      await home.settle();
      expect([await carrel.index.isOutdated(), await found()]).toEqual([true, ["a", "b"].map(urlOf)]);
      // "No results" would be wrong.
      for (const q of ["common lang:en", "author:ann"])
        await expect(home.urls(q), q).rejects.toThrow(REFUSED);

      jobs.push(...rebuilding);
      await home.settle();
      expect([await carrel.index.isOutdated(), await found()]).toEqual([false, ["a", "b"].map(urlOf)]);
      expect(await home.urls("author:ann")).toEqual([]);
    });

    it("gives neither pages nor a crawl's record where it cannot tell what a rule withholds", async () => {
      const home = await older([
        ["pages", "about"],
        ["captures", "about"],
      ]);
      const { catalog, index } = home.carrel;
      const { id } = await home.add("c/a.wacz", about("a"));
      await setCollection(home.carrel, "c", { access: "public" });
      await addRestriction(home.carrel, { url: urlOf("a"), reason: "asked" }, "test");
      const scope = compileScope(await catalog.curation(), "public");
      await expect(index.pages(scope, { limit: 9 })).rejects.toThrow(REFUSED);
      await expect(index.crawl(scope, id)).rejects.toThrow(REFUSED);
      await expect(index.collections(scope)).rejects.toThrow(REFUSED);
      expect(await home.add("c/later.wacz", about("later"))).toMatchObject({ status: "indexed" });

      home.jobs.push({ kind: "sweep" });
      await home.settle();
      expect(await index.pages(scope, { limit: 9 })).toMatchObject([{ url: urlOf("later") }]);
      expect(await index.crawl(scope, id)).toMatchObject({ pages: 0, captures: 0 });
    });
  });
}

describeWith(["opensearch"], "the mappings", () => {
  it("have each field that documents are sent with, as OpenSearch would pass over another in silence", async () => {
    const sent = {};
    const home = await homeBehind(({ url, body }, pass) => {
      const table = /-(\w+)\/_bulk/.exec(url)?.[1];
      if (table) sent[table] = Object.keys(JSON.parse(`${body}`.split("\n")[1])).sort();
      return pass();
    });
    await home.add("c/a.wacz", about("a"));
    for (const table of ["pages", "captures", "crawls"])
      expect(sent[table]).toEqual(Object.keys(indexDefinition(table, "alias").mappings.properties).sort());
  });
});
