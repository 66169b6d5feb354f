import { isRecent } from "../base/clock.ts";
import type { Crawl } from "../model/crawl.ts";
import type { Job } from "../model/job.ts";
import { EVERYTHING } from "../model/scope.ts";
import type { SearchIndex } from "../search/search-index.ts";
import { readJson } from "../storage/read-json.ts";
import type { Parts } from "./carrel.ts";
import { isUnderWay } from "./life-cycle.ts";

type Stores = Parts<"catalog" | "derived" | "index">;

/** The ids of the crawls that the index was found to have lost. */
const LOST = "index-incomplete.json";
const REMEMBERED_MS = 5000;
const answers = new WeakMap<SearchIndex, { at: number; answer: Promise<boolean> }>();

/** Reads a crawl again, after any ingest that is under way: that one may have written part of its pages to the lost index. */
export const readAfresh = ({ source }: Crawl): Job => ({ kind: "retry", key: source.key, afresh: true });

/**
 * Whether the index is outdated, or has lost crawls that are not yet back. Cheap enough to ask at every request.
 * With `maySayNothing`, for a reply with no results, a remembered "complete" is checked again.
 */
export async function isIncomplete(parts: Stores, { maySayNothing = false } = {}): Promise<boolean> {
  if (await wasIncomplete(parts)) return true;
  const isNews = maySayNothing && (await hasFewerThan(parts, await missed(parts)));
  if (isNews) answers.delete(parts.index);
  return isNews;
}

function wasIncomplete(parts: Stores): Promise<boolean> {
  const last = answers.get(parts.index);
  if (last && isRecent(last.at, REMEMBERED_MS)) return last.answer;
  const answer = lacksAny(parts);
  answers.set(parts.index, { at: Date.now(), answer });
  answer.catch(() => answers.delete(parts.index));
  return answer;
}

export async function lostCrawls({ derived }: Stores): Promise<Set<string>> {
  return new Set(await readJson<string[]>(derived, LOST));
}

export async function noteLost({ derived, index }: Stores, ids: string[]): Promise<void> {
  await (ids.length > 0 ? derived.put(LOST, JSON.stringify(ids)) : derived.deleteAll(LOST));
  answers.delete(index);
}

/** Those of the lost crawls that are to come back. */
async function missed(parts: Stores): Promise<Set<string>> {
  const lost = await lostCrawls(parts);
  if (lost.size > 0) for (const id of (await parts.catalog.curation()).removals.keys()) lost.delete(id);
  return lost;
}

async function hasFewerThan({ index }: Stores, { size }: Set<string>): Promise<boolean> {
  return size > 0 && (await index.crawls(EVERYTHING, { limit: 0 })).total < size;
}

async function lacksAny(parts: Stores): Promise<boolean> {
  if (await parts.index.isOutdated()) return true;
  const lost = await missed(parts);
  if (lost.size === 0) return false;
  if (await hasFewerThan(parts, lost)) return true;
  for await (const crawl of parts.index.eachCrawl(EVERYTHING)) if (!isUnderWay(crawl)) lost.delete(crawl.id);
  return lost.size > 0;
}
