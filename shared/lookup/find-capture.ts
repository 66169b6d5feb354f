import { keysOf } from "../formats/url-key.ts";
import { type CaptureRef, isLinkable } from "../model/addresses.ts";
import type { Capture } from "../model/documents.ts";
import type { CaptureQuery } from "../search/search-index.ts";
import { listCaptures, type ScopedIndex } from "./candidates.ts";
import { Lookup } from "./lookup.ts";

/** Captures of one URL, in time order. An attachment's URL means nothing outside its crawl, so it takes a crawl to find one. */
export async function capturesOf(
  scoped: ScopedIndex,
  url: string,
  query: Omit<CaptureQuery, "ranges" | "keys">,
): Promise<Capture[]> {
  const byKey = await Promise.all(keysOf(url).map((key) => listCaptures(scoped, { ...query, keys: [key] })));
  const way = query.reverse ? -1 : 1;
  return byKey
    .flat()
    .filter((capture) => isLinkable(capture.url) && (query.crawl || !capture.attachedTo))
    .sort((a, b) => way * (Date.parse(a.timestamp) - Date.parse(b.timestamp)))
    .slice(0, query.limit);
}

/** The capture that a link names or, if there is none, the nearest. */
export async function findCapture({ index, scope }: ScopedIndex, ref: CaptureRef) {
  for await (const capture of new Lookup(index, scope).choices({ ...ref, link: true })) return capture;
  return undefined;
}
