import DataLoader from "dataloader";
import type { Capture } from "../model/documents.ts";
import type { Scope } from "../model/scope.ts";
import type { CaptureQuery, SearchIndex } from "../search/search-index.ts";

/** How many captures on each side of a time are weighed. They share a key, but may differ in spelling. */
export const CANDIDATES = 50;
const KEYS_AT_ONCE = 90;
const CAPTURES_A_KEY = 10;

export type Within = Pick<CaptureQuery, "crawl" | "collection" | "from" | "to">;

/** The index, and what one reader may see of it. A request's `c.var` is one. */
export interface ScopedIndex {
  index: SearchIndex;
  scope: Scope;
}

export async function listCaptures({ index, scope }: ScopedIndex, query: CaptureQuery): Promise<Capture[]> {
  const captures: Capture[] = [];
  for await (const capture of index.captures(scope, query)) captures.push(capture);
  return captures;
}

/** Fetches the captures that a lookup weighs. Keys that are asked for together take one query. */
export class Candidates {
  readonly #loaders = new Map<string, DataLoader<string, Capture[] | undefined>>();

  constructor(private readonly scoped: ScopedIndex) {}

  /** All of a key's captures or, where it has many, those on either side of a time. */
  async near(key: string, timestamp: string, within: Within): Promise<Capture[]> {
    const everywhere = await this.#all(key, {});
    if (everywhere) return everywhere.filter((capture) => isWithin(capture, within));
    const all = await this.#all(key, within);
    if (all) return all;
    const query = { ...within, keys: [key], limit: CANDIDATES };
    const sides = await Promise.all([
      listCaptures(this.scoped, { ...query, from: timestamp }),
      listCaptures(this.scoped, { ...query, to: timestamp, reverse: true }),
    ]);
    return sides.flat();
  }

  /** Undefined if there were too many to list. */
  #all(key: string, within: Within): Promise<Capture[] | undefined> {
    const name = JSON.stringify(within);
    const loader =
      this.#loaders.get(name) ??
      new DataLoader((keys) => this.#list(keys, within), { maxBatchSize: KEYS_AT_ONCE });
    this.#loaders.set(name, loader);
    return loader.load(key);
  }

  async #list(keys: readonly string[], within: Within) {
    const limit = CANDIDATES + CAPTURES_A_KEY * keys.length;
    const captures = await listCaptures(this.scoped, { ...within, keys, limit });
    const cutAt = captures[limit - 1]?.key;
    return keys.map((key) =>
      cutAt !== undefined && key >= cutAt ? undefined : captures.filter((capture) => capture.key === key),
    );
  }
}

function isWithin({ crawl, collection, timestamp }: Capture, within: Within): boolean {
  const { from = timestamp, to = timestamp } = within;
  return (
    crawl === (within.crawl ?? crawl) &&
    collection === (within.collection ?? collection) &&
    timestamp >= from &&
    timestamp <= to
  );
}
