import type { Scope } from "../access/scope.ts";
import { keyRanges } from "../formats/url-key.ts";
import type { Capture } from "../search/documents.ts";
import type { CaptureQuery, SearchIndex } from "../search/search-index.ts";
import { type CaptureRef, isLinkable, urlInPath } from "../web/addresses.ts";

/** How many captures on each side of a time are weighed. They share a key, but may differ in spelling. */
export const CANDIDATES = 50;

/** Captures of one URL. An attachment's URL means nothing outside its crawl, so it takes a crawl to find one. */
export async function capturesOf(
  index: SearchIndex,
  scope: Scope,
  url: string,
  query: Omit<CaptureQuery, "ranges">,
): Promise<Capture[]> {
  const captures: Capture[] = [];
  for await (const capture of index.captures(scope, { ...query, ranges: keyRanges(url, "exact") })) {
    if (isLinkable(capture.url) && (query.crawl || !capture.attachedTo)) captures.push(capture);
  }
  return captures;
}

/** The nearest capture in the crawl named, or, if that has none, in any crawl. */
export async function findCapture(
  index: SearchIndex,
  scope: Scope,
  ref: CaptureRef,
): Promise<Capture | undefined> {
  const { url, timestamp, crawl } = ref;
  const sides = await Promise.all([
    capturesOf(index, scope, url, { crawl, from: timestamp, limit: CANDIDATES }),
    capturesOf(index, scope, url, { crawl, to: timestamp, reverse: true, limit: CANDIDATES }),
  ]);
  const distance = (capture: Capture) => Math.abs(Date.parse(capture.timestamp) - Date.parse(timestamp));
  const otherSpelling = (capture: Capture) => Number(urlInPath(capture.url) !== urlInPath(url));
  const notOk = (capture: Capture) => Number((capture.status ?? 200) >= 300);
  const [nearest] = sides
    .flat()
    .sort((a, b) => distance(a) - distance(b) || otherSpelling(a) - otherSpelling(b) || notOk(a) - notOk(b));
  return nearest ?? (crawl ? findCapture(index, scope, { url, timestamp }) : undefined);
}
