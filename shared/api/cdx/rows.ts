import { setImmediate } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { hashOf } from "../../base/ids.ts";
import { rangesOf } from "../../formats/url-pattern.ts";
import type { Capture } from "../../model/documents.ts";
import { NotYet, Refusal } from "../../model/refusal.ts";
import { type Scope, scopeKey } from "../../model/scope.ts";
import type { SearchIndex } from "../../search/search-index.ts";
import { capturesAfter, type Position } from "../walk.ts";
import { compileCollapse, compileFilter } from "./filters.ts";
import { BLOCK_ROWS, type CdxQuery } from "./query.ts";

/** Within the 30 s that CloudFront and cdx_toolkit wait. */
const READING_MS = 20_000;
/** SQLite answers without waiting, so a long read would keep other requests out. */
const TURN_MS = 25;

/** How far one request has come. */
interface RowCursor {
  /** A hash of the query, the scope and the index's totals when the request began. */
  name?: string;
  /** The last row of each block so far. */
  ends: Capture[];
  rows: Capture[];
  /** How many rows the result has up to `previous`. */
  reached: number;
  previous?: Capture;
  /** The last capture looked at, whether or not it is a row. */
  position?: Position;
}

/** For each recent query, the last row of each block, so that page 900 need not read the 900 before it. */
const blockEnds = new LRUCache<string, Capture[]>({
  maxSize: 50_000,
  sizeCalculation: (ends) => ends.length + 100,
  ttl: 10 * 60_000,
});

/** Requests that ran out of time. When one is repeated, it resumes where it stopped. */
const paused = new LRUCache<string, RowCursor>({
  maxSize: 150_000,
  sizeCalculation: ({ ends, rows }) => ends.length + rows.length + 100,
  ttl: 2 * 60_000,
});

/**
 * Up to `most` rows from the start of block `first`, and how many rows the result has up to the last of them.
 * Blocks count the rows that pass the filters, since clients stop at the first empty page.
 */
export async function readRows(
  index: SearchIndex,
  scope: Scope,
  query: CdxQuery,
  { first, most }: { first: number; most: number },
): Promise<{ rows: Capture[]; reached: number }> {
  const { url, matchType, from, to, sort, filter, collapse } = query;
  const filters = await Promise.all(filter.map(compileFilter));
  const repeats = collapse.map(compileCollapse);
  const selection = { ranges: rangesOf(url, matchType), from, to, reverse: sort === "reverse" };
  const limit = first === 0 && filters.length + repeats.length === 0 ? most : undefined;

  const result = JSON.stringify([index.location, scopeKey(scope), selection, filter, collapse]);
  const request = hashOf([result, `${first} ${most}`]);
  const isPaged = query.page !== undefined || query.showNumPages;
  // The totals stand for the state of the index: a crawl that comes or goes moves every block.
  const name = isPaged ? hashOf([result, JSON.stringify(await index.collections(scope))]) : undefined;
  const reading: RowCursor = name ? startOf(request, name, first) : { ends: [], rows: [], reached: 0 };

  const started = Date.now();
  let turn = started;
  for await (const capture of capturesAfter(index, scope, { ...selection, limit }, reading.position)) {
    const { previous } = reading;
    reading.position = capture;
    if (
      filters.every((matches) => matches(capture)) &&
      !repeats.some((same) => previous && same(capture, previous))
    ) {
      reading.previous = capture;
      if (++reading.reached % BLOCK_ROWS === 0) reading.ends.push(capture);
      if (reading.reached > first * BLOCK_ROWS && reading.rows.push(capture) === most) break;
    }
    if (Date.now() - turn <= TURN_MS) continue;
    await setImmediate();
    turn = Date.now();
    if (turn - started <= READING_MS) continue;
    // Neither error is a 400 or a short page, from which a client would conclude that it has all.
    if (!isPaged) throw new Refusal(422, 'This query reads too many captures. Ask for it by "page".');
    keepEnds(reading);
    paused.set(request, reading);
    throw new NotYet("This place in the result has not been reached yet. Ask again to go on.", 1);
  }
  keepEnds(reading);
  return reading;
}

function startOf(request: string, name: string, first: number): RowCursor {
  const earlier = paused.get(request);
  paused.delete(request);
  // Counting goes on while crawls arrive, or it might never end. Rows are kept only if the index is unchanged.
  if (earlier && (earlier.name === name || earlier.rows.length === 0)) return earlier;
  const ends = blockEnds.get(name)?.slice(0, first) ?? [];
  return {
    name,
    ends,
    rows: [],
    reached: ends.length * BLOCK_ROWS,
    previous: ends.at(-1),
    position: ends.at(-1),
  };
}

function keepEnds({ name, ends }: RowCursor): void {
  if (name && ends.length > (blockEnds.peek(name)?.length ?? 0)) blockEnds.set(name, [...ends]);
}
