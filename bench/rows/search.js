import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openDatabase, withServer } from "../carrel.js";
import { word } from "../generate.js";
import { inTurn, percentile, timeOf } from "../measure.js";
import { fillIndex } from "../pages.js";
import { amount, count } from "../report.js";
import { needServer, OPENSEARCH, openSearch } from "../services.js";

const SEARCHERS = 50;
const CROWD_MS = 8000;

/** Twenty each of rare words, common words and phrases. Another `shift` gives others like them. */
function queries(shift) {
  return Array.from({ length: 20 }, (_, i) => [
    word(20_000 + 1000 * i + shift),
    word(5 + 10 * i + shift),
    `"${word(5 + i + shift)} ${word(6 + 2 * i)}"`,
  ]).flat();
}

async function crowd(portal) {
  const asked = [0, 1, 2, 3, 4].flatMap(queries);
  const end = Date.now() + CROWD_MS;
  let sent = 0;
  let errors = 0;
  const searcher = async () => {
    while (Date.now() < end) {
      const q = encodeURIComponent(asked[sent++ % asked.length]);
      const answered = await fetch(`${portal}/search?q=${q}`)
        .then(async (reply) => (await reply.text()) && reply.ok)
        .catch(() => false);
      if (!answered) errors++;
    }
  };
  const milliseconds = await timeOf(() => Promise.all(Array.from({ length: SEARCHERS }, searcher)));
  return { rate: (1000 * (sent - errors)) / milliseconds, errors };
}

/** An engine's `bare` runs its own plain query and `total` counts its matches. `forget` empties its caches. */
function compare({ runs, report }, { home, env, name, against, bare, total, forget, must }) {
  return withServer(home, env, async (portal) => {
    const search = async (q) => {
      const reply = await fetch(`${portal}/api/search?q=${encodeURIComponent(q)}`);
      if (!reply.ok) throw new Error(`The search for ${q} answered ${reply.status}`);
      return reply.json();
    };
    // This warms both sides, with other queries than those that are timed.
    for (const q of queries(1)) {
      const [ours, theirs] = [(await search(q)).total, await total(q)];
      if (ours !== theirs) throw new Error(`${q} has ${ours} matches in Carrel, and ${theirs} in ${against}`);
    }
    const p95 = (ask) => async () => {
      await forget?.();
      const times = [];
      for (const q of queries(0)) times.push(await timeOf(() => ask(q)));
      return { ms: percentile(times, 0.95) };
    };
    const { ours, theirs } = await inTurn(runs, { ours: p95(search), theirs: p95(bare) });
    report.ratio(`\`/api/search\`, p95, ${name}`, {
      ours: ours.ms,
      theirs: theirs.ms,
      unit: "ms",
      against,
      must,
      aim: 2,
    });
    const { rate, errors } = await crowd(portal);
    report.figure(
      `${SEARCHERS} searchers at once, ${name}`,
      `${amount(rate)} requests a second, ${errors} errors`,
    );
  });
}

export async function searchEmbedded(bench) {
  const pages = bench.sized(100_000);
  const home = join(bench.folder, `embedded-${pages}`);
  await fillIndex(home, {}, pages);
  const database = openDatabase(home);
  const ranked = database.prepare("SELECT rowid FROM words WHERE words MATCH ? ORDER BY rank LIMIT 10");
  const counted = database.prepare("SELECT count(*) AS total FROM words WHERE words MATCH ?");
  await compare(bench, {
    home,
    env: {},
    name: `${count(pages)} pages embedded`,
    against: "A ranked FTS5 match",
    bare: (q) => ranked.all([q]),
    total: (q) => counted.all([q])[0].total,
    must: 3.5,
  }).finally(() => database.close());
}

export async function searchOpenSearch(bench) {
  await needServer(OPENSEARCH);
  const pages = bench.sized(1_000_000);
  const prefix = `carrel-bench-${pages}`;
  const home = join(bench.folder, `opensearch-${pages}`);
  const env = { CARREL_OPENSEARCH_URL: OPENSEARCH, CARREL_INDEX_PREFIX: prefix };
  await fillIndex(home, env, pages);
  const isMerging = async () =>
    (await openSearch("GET", `${prefix}-pages/_stats/merge`))._all.total.merges.current;
  while (await isMerging()) await sleep(1000);
  const bare = (q) =>
    openSearch("POST", `${prefix}-pages/_search`, {
      query: { [q.startsWith('"') ? "match_phrase" : "match"]: { bodyWords: q.replaceAll('"', "") } },
      track_total_hits: true,
    });
  await compare(bench, {
    home,
    env,
    name: `${count(pages)} pages in OpenSearch`,
    against: "A counted match query",
    bare,
    total: async (q) => (await bare(q)).hits.total.value,
    forget: () => openSearch("POST", `${prefix}-pages/_cache/clear?request=true&query=true`),
    must: 4,
  });
}
