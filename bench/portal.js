// node bench/portal.js DIR: times the portal over 2,000 small crawls that link to each other, and 20,000 more that
// are only records in the index. The CARREL_* variables choose the search engine.
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { page, wacz } from "../test/support/wacz.js";
import { carrel } from "./carrel.js";

const ROOT = join(import.meta.dirname, "..");
const LINKED = 2000;
const LISTED = 20_000;
const RUNS = 30;
const home = process.argv[2];
const urlOf = (i) => `https://site.example/${i}`;
const timeOf = (i) => new Date(Date.UTC(2000, 0, 1, 8 * i)).toISOString();

const folder = join(home, "archive", "linked");
if (!existsSync(folder)) {
  await mkdir(folder, { recursive: true });
  for (let i = 0; i < LINKED; i++) {
    const ts = timeOf(i);
    const pages = [
      { url: urlOf(i), ts, html: page(`Page ${i}`, `Stop ${i}. <a href="${urlOf(i + 1)}">Onward</a>`) },
      { url: "https://site.example/", ts, html: page("Home", `Edition ${i >> 3}`) },
    ];
    await writeFile(join(folder, `${i}.wacz`), await wacz({ pages }));
  }
  await carrel(["index", "--home", home], process.env);
}

const outfile = join(ROOT, "node_modules/.cache/carrel/bench-portal.mjs");
const modules = ["open", "portal/app", "replay/app"];
await build({
  stdin: {
    contents: modules.map((name) => `export * from "./shared/${name}.ts";`).join(""),
    resolveDir: ROOT,
  },
  ...{ outfile, bundle: true, format: "esm", platform: "node", packages: "external" },
});
const { openCarrel, createPortal, createReplay } = await import(pathToFileURL(outfile));
const holdings = await openCarrel({ home, setUp: false });
const [from, to] = await Promise.all(
  [2, 1].map((back) => holdings.catalog.crawlAt(`linked/${LINKED - back}.wacz`)),
);
const idOf = (i) => i.toString(16).padStart(12, "0");
for (let at = 0; at < LISTED; at += 200) {
  const records = Array.from({ length: 200 }, (_, i) => ({
    id: idOf(at + i),
    span: { from: timeOf(at + i), to: timeOf(at + i) },
  }));
  await Promise.all(records.map((own) => holdings.index.putCrawl({ ...to, ...own, collection: "large" })));
}

const options = { audience: "loopback", portalUrl: "http://127.0.0.1", replayUrl: "http://localhost" };
const [portal, replay] = [createPortal(holdings, options), createReplay(holdings, options)];
const requests = {
  home: [portal, "/"],
  collection: [portal, "/collection/large"],
  "collection, last page": [portal, `/collection/large?page=${LISTED / 25}`],
  crawl: [portal, `/crawl/${idOf(LISTED >> 1)}`],
  "calendar of 2,000 captures": [portal, "/web/*/https://site.example/"],
  "finding a link in another crawl": [
    portal,
    `/banner.json?url=${urlOf(LINKED - 1)}&ts=2000&crawl=${from.id}`,
  ],
  "its banner": [portal, `/web/${to.span.from.replace(/\D/g, "")}~${to.id}/${urlOf(LINKED - 1)}`],
  "its viewer": [replay, `/view?crawl=${to.id}&ts=20000101000000&url=${urlOf(LINKED - 1)}`],
};
const rows = {};
for (const [name, [app, path]] of Object.entries(requests)) {
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    const reply = await app.request(path);
    await reply.arrayBuffer();
    if (!reply.ok) throw new Error(`${path} answered ${reply.status}`);
    times.push(Math.round(performance.now() - start));
  }
  times.sort((a, b) => a - b);
  rows[name] = { "median ms": times[RUNS >> 1], "slowest ms": times.at(-1) };
}
console.table(rows);
await holdings.close();
