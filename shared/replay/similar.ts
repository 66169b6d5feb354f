import { distance } from "../formats/time-distance.ts";
import { shifted } from "../formats/timestamp.ts";
import { clipped, onlyKey, parseWebUrl, startingWith, urlKey } from "../formats/url-key.ts";
import { rangesOf } from "../formats/url-pattern.ts";
import { listCaptures } from "../lookup/candidates.ts";
import type { Lookup } from "../lookup/lookup.ts";
import type { Wanted } from "../lookup/preference.ts";
import { requestUrl } from "../model/addresses.ts";
import type { CaptureQuery } from "../search/search-index.ts";

const MOST_LISTED = 200;
const MOST_BESIDE = 50;
/** How long before and after a page's own time its parts may have been fetched. */
const LOADING_MS = [-60_000, 600_000] as const;

/** The URLs in the opened crawl's collection that fit a pattern, nearest first, among which the worker matches fuzzily. */
export async function similarTo(lookup: Lookup, { url, crawl = "", timestamp }: Wanted, pattern: string) {
  const collection = (await lookup.crawl(crawl))?.collection;
  if (!collection || !parseWebUrl(url) || !parseWebUrl(pattern.replace(/^\*\.|\*$/, ""))) return undefined;
  const list = (query: CaptureQuery) => listCaptures(lookup, { collection, limit: MOST_LISTED, ...query });
  const anyQuery = pattern.endsWith("?");
  const ranges = anyQuery ? [startingWith(`${urlKey(pattern)}?`)] : rangesOf(pattern);

  let [found, [plain]] = await Promise.all([
    list({ ranges }),
    anyQuery && url.includes("?") ? list({ ranges: [onlyKey(urlKey(pattern))], limit: 1 }) : [],
  ]);
  if (found.length === MOST_LISTED) {
    // Too many to compare: those fetched with the page, and those whose queries begin most like this one.
    const key = urlKey(url);
    const lists = await Promise.all([
      list({ ranges, from: shifted(timestamp, LOADING_MS[0]), to: shifted(timestamp, LOADING_MS[1]) }),
      list({ ranges: clipped(ranges, "", key), reverse: true, limit: MOST_BESIDE }),
      list({ ranges: clipped(ranges, key), limit: MOST_BESIDE }),
    ]);
    found = lists.flat();
  }
  const usable = [...found, ...(plain ? [plain] : [])]
    .filter(({ method = "", recordLost }) => !recordLost && !["HEAD", "OPTIONS"].includes(method))
    .sort((a, b) => distance(a.timestamp, timestamp) - distance(b.timestamp, timestamp));
  const byUrl = new Map<string, number | undefined>();
  for (const capture of usable)
    if (!byUrl.has(requestUrl(capture))) byUrl.set(requestUrl(capture), capture.status);
  return Array.from(byUrl, ([url, status]) => ({ url, status }));
}
