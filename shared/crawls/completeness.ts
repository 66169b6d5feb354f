import { isRecent } from "../base/clock.ts";
import type { Crawl } from "../model/crawl.ts";
import type { Job } from "../model/job.ts";
import { EVERYTHING } from "../model/scope.ts";
import type { SearchIndex } from "../search/search-index.ts";
import { readJson } from "../storage/read-json.ts";
import type { Holdings } from "./carrel.ts";
import { isUnderWay } from "./life-cycle.ts";

type Parts = Pick<Holdings, "catalog" | "derived" | "index">;

/** The ids of the crawls that the index was found to have lost. */
const LOST = "index-incomplete.json";
const REMEMBERED_MS = 5000;
const answers = new WeakMap<SearchIndex, { at: number; answer: Promise<boolean> }>();

/** A job that is under way may yet enter its crawl without what it wrote to the lost index. This one comes after it. */
export const readAfresh = ({ source }: Crawl): Job => ({ kind: "retry", key: source.key, afresh: true });

/**
 * Whether the index is outdated, or has lost crawls that are not yet back. Cheap enough to ask at every request.
 * An answer that `maySayNothing` must not rest on what was true before the index was replaced by an empty one.
 */
export async function isIncomplete(parts: Parts, { maySayNothing = false } = {}): Promise<boolean> {
  if (await wasIncomplete(parts)) return true;
  const isNews = maySayNothing && (await hasFewerThan(parts, await missed(parts)));
  if (isNews) answers.delete(parts.index);
  return isNews;
}

function wasIncomplete(parts: Parts): Promise<boolean> {
  const last = answers.get(parts.index);
  if (last && isRecent(last.at, REMEMBERED_MS)) return last.answer;
  const answer = lacksAny(parts);
  answers.set(parts.index, { at: Date.now(), answer });
  answer.catch(() => answers.delete(parts.index));
  return answer;
}

export async function lostCrawls({ derived }: Parts): Promise<Set<string>> {
  return new Set(await readJson<string[]>(derived, LOST));
}

export async function noteLost({ derived, index }: Parts, ids: string[]): Promise<void> {
  await (ids.length > 0 ? derived.put(LOST, JSON.stringify(ids)) : derived.deleteAll(LOST));
  answers.delete(index);
}

/** Those of the lost crawls that are to come back. */
async function missed(parts: Parts): Promise<Set<string>> {
  const lost = await lostCrawls(parts);
  if (lost.size > 0) for (const id of (await parts.catalog.curation()).removals.keys()) lost.delete(id);
  return lost;
}

async function hasFewerThan({ index }: Parts, { size }: Set<string>): Promise<boolean> {
  return size > 0 && (await index.crawls(EVERYTHING, { limit: 0 })).total < size;
}

async function lacksAny(parts: Parts): Promise<boolean> {
  if (await parts.index.isOutdated()) return true;
  const lost = await missed(parts);
  if (lost.size === 0) return false;
  if (await hasFewerThan(parts, lost)) return true;
  for await (const crawl of parts.index.eachCrawl(EVERYTHING)) if (!isUnderWay(crawl)) lost.delete(crawl.id);
  return lost.size > 0;
}
