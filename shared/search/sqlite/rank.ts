import { any, is, WORD_WEIGHTS, wantedWords } from "../conditions.ts";
import { COUNTED, countsOf, type Matches, type MatchRequest, rankTiers, sumBy } from "../matches.ts";
import { unpackPage } from "../prepare-page.ts";
import type { Connection } from "./connection.ts";
import { Sql } from "./sql.ts";

/** Lower is better. */
const BM25 = `bm25(words, ${Object.values(WORD_WEIGHTS)})`;
/** Separates a row's counted values, none of which can contain it. */
const NUL = "\0";

/** Runs the query once, into a table in memory, and reads order and counts from that. */
export function rank(database: Connection, request: MatchRequest): Matches {
  database.exec("CREATE TEMP TABLE IF NOT EXISTS hits (n, key, timestamp, id, counted, tier, score)");
  return database.transaction("read", () => {
    collect(database, request);
    const { total, counts } = countHits(database);
    const { offset, limit } = request;
    const firsts = firstOfEachUrl(database, request, total);
    const shown = firsts.slice(offset, offset + limit);
    const captures = new Map(
      database.rows<[string, number]>(
        "SELECT key, count(*) FROM hits WHERE key IN (SELECT value FROM json_each(?)) GROUP BY key",
        [JSON.stringify(shown.map(([key]) => key))],
      ),
    );
    const hits = shown.flatMap(([key, n]) =>
      database
        .rows<[string, Uint8Array]>("SELECT record, packedText FROM contents WHERE n = ?", [n])
        .map((content) => ({ page: unpackPage(...content), captures: captures.get(key) as number })),
    );
    database.run("DELETE FROM hits");
    return { total, hits, more: firsts.length > offset + limit, counts };
  });
}

function collect(database: Connection, { condition, pinned, sort }: MatchRequest): void {
  const sql = new Sql();
  const ranked = sort === "relevance";
  const tiers = [pinned.length > 0 ? `8 * (${sql.where(is("key", pinned))})` : "0"];
  if (ranked) {
    tiers.push("4 * (t.standing = 'page')", ...rankTiers(condition).map((tier) => `(${sql.where(tier)})`));
  }
  const wanted = wantedWords(condition);
  let from = sql.fromWords(condition);
  let score = from && ranked ? BM25 : "0";
  let scores = "";
  if (!from && ranked && wanted.length > 0) {
    scores = `WITH scores AS MATERIALIZED (
      SELECT rowid AS n, ${BM25} AS score FROM words WHERE ${sql.matches(any(...wanted))})`;
    score = "coalesce(scores.score, 0)";
  }
  from ??= `FROM pages t ${scores && "LEFT JOIN scores ON scores.n = t.n"} WHERE ${sql.where(condition)}`;
  const counted = COUNTED.map((column) => `t.${column}`).join(" || char(0) || ");
  database.run(
    `${scores} INSERT INTO hits SELECT t.n, t.key, t.timestamp, t.id, ${counted}, ${tiers.join(" + ")}, ${score} ${from}`,
    database.bind(sql.values),
  );
}

function countHits(database: Connection): Pick<Matches, "total" | "counts"> {
  // One row, as libsql takes longer to hand over each group than SQLite does to count it.
  const [[joined]] =
    database.rows(`SELECT CAST(group_concat(counted || char(0) || size || char(0), '') AS BLOB)
    FROM (SELECT counted, count(*) AS size FROM hits GROUP BY counted)`) as [[Buffer | null]];
  const cells = joined?.toString().split(NUL) ?? [];
  const width = COUNTED.length + 1;
  const groups = Array.from({ length: Math.floor(cells.length / width) }, (_, i) => ({
    values: cells.slice(i * width, (i + 1) * width - 1),
    count: Number(cells[(i + 1) * width - 1]),
  }));
  const counts = countsOf((_, i) => sumBy(groups, ({ values }) => values[i] as string));
  return { total: groups.reduce((sum, { count }) => sum + count, 0), counts };
}

/** Sorting only the top is much quicker than grouping every hit. It looks deeper while URLs repeat. */
function firstOfEachUrl(database: Connection, { sort, offset, limit }: MatchRequest, total: number) {
  const order = `tier DESC, score, timestamp ${sort === "oldest" ? "ASC" : "DESC"}, id`;
  for (let depth = 4 * (offset + limit + 1); ; depth *= 8) {
    const firsts = new Map<string, number>();
    const top = database.rows<[string, number]>(`SELECT key, n FROM hits ORDER BY ${order} LIMIT ?`, [depth]);
    for (const [key, n] of top) if (!firsts.has(key)) firsts.set(key, n);
    if (firsts.size > offset + limit || depth >= total) return [...firsts];
  }
}
