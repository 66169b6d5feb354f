import { setImmediate } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Scope } from "../../access/scope.ts";
import { rangesOf } from "../../formats/url-pattern.ts";
import { hashOf } from "../../ids.ts";
import type { Capture } from "../../search/documents.ts";
import type { SearchIndex } from "../../search/search-index.ts";
import { Refusal } from "../refusal.ts";
import { capturesAfter } from "../walk.ts";
import { compileCollapse, compileFilter } from "./filters.ts";
import { BLOCK_ROWS, type CdxQuery } from "./query.ts";

/** Within the 30 s that CloudFront and cdx_toolkit wait. */
const READING_MS = 20_000;
/** SQLite answers without waiting, so a long read would keep other requests out. */
const TURN_MS = 25;

/** For each recent query, the last row of each block, so that page 900 need not read the 900 before it. */
const blockEnds = new LRUCache<string, Capture[]>({
  maxSize: 50_000,
  sizeCalculation: (ends) => ends.length + 100,
  ttl: 10 * 60_000,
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

  // The totals stand for the state of the index: a crawl that comes or goes moves every block.
  const state = async () => [index.location, scope, await index.collections(scope)];
  const name = first > 0 && hashOf([JSON.stringify([await state(), selection, filter, collapse])]);
  const ends = (name && blockEnds.get(name)?.slice(0, first)) || [];
  const known = ends.length;

  const rows: Capture[] = [];
  let previous = ends.at(-1);
  let reached = known * BLOCK_ROWS;
  const started = Date.now();
  let turn = started;
  try {
    for await (const capture of capturesAfter(index, scope, { ...selection, limit }, previous)) {
      if (Date.now() - turn > TURN_MS) {
        await setImmediate();
        turn = Date.now();
        if (turn - started > READING_MS) throw outOfTime(Math.min(ends.length, first) > known);
      }
      if (!filters.every((holds) => holds(capture))) continue;
      if (repeats.some((same) => previous && same(capture, previous))) continue;
      previous = capture;
      if (++reached % BLOCK_ROWS === 0) ends.push(capture);
      if (reached > first * BLOCK_ROWS && rows.push(capture) === most) break;
    }
  } finally {
    if (name && ends.length > (blockEnds.peek(name)?.length ?? 0)) blockEnds.set(name, ends);
  }
  return { rows, reached };
}

/** Neither is a 400, which cdx_toolkit would take for the end of the result. It asks again after a 503. */
function outOfTime(nearer: boolean): Refusal {
  return nearer
    ? new Refusal(503, "This place in the result has not been reached yet. Ask again to go on.")
    : new Refusal(422, "This query reads too many captures. Narrow its URL or dates, or ask for pages.");
}
