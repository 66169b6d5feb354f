import { distance } from "../formats/time-distance.ts";
import { fragmentOf, urlKey } from "../formats/url-key.ts";
import { CANDIDATES } from "../lookup/candidates.ts";
import { capturesOf, findCapture } from "../lookup/find-capture.ts";
import { type CaptureRef, isLinkable } from "../model/addresses.ts";
import { isRedirect } from "../model/capture-kinds.ts";
import type { Crawl } from "../model/crawl.ts";
import { type Capture, type Page, routeId } from "../model/documents.ts";
import type { Scope } from "../model/scope.ts";
import type { SearchIndex } from "../search/search-index.ts";

export interface Shown {
  /** Its URL has the fragment that was asked for. */
  capture: Capture;
  crawl: Crawl;
  /** Absent for a capture that is no page, such as an image. */
  page?: Page;
  /** Why the archive holds no more of the page than its text. */
  lack?: "not-captured" | "record-lost";
}

/** What an address names: the nearest capture, or a listed page of which only the text was kept. */
export async function findShown(
  index: SearchIndex,
  scope: Scope,
  ref: CaptureRef,
): Promise<Shown | undefined> {
  const capture = await findCapture(index, scope, ref);
  const exact = capture?.timestamp === ref.timestamp && capture.crawl === (ref.crawl ?? capture.crawl);
  if (!capture || (ref.crawl && !exact)) {
    const page = await listedOnly(index, scope, ref, !capture);
    const crawl = page && (await index.crawl(scope, page.crawl));
    if (page && crawl)
      return { capture: { ...page, mime: "", digest: "" }, crawl, page, lack: "not-captured" };
  }
  if (!capture) return undefined;
  const fragment = fragmentOf(ref.url);
  const [crawl, pages] = await Promise.all([
    index.crawl(scope, capture.crawl),
    index.pages(scope, { ids: [capture.id, routeId(capture.id, fragment)], limit: 2 }),
  ]);
  const page = pages.findLast(({ standing }) => standing !== "hidden");
  const url = fragment ? capture.url.replace(/#.*/s, "") + fragment : capture.url;
  return crawl && { capture: { ...capture, url }, crawl, page, lack: capture.recordLost && "record-lost" };
}

/** A page at a time when there is no capture can only have come from a page list. */
async function listedOnly(index: SearchIndex, scope: Scope, ref: CaptureRef, atAnyTime: boolean) {
  const query = {
    keys: [urlKey(ref.url)],
    crawl: ref.crawl,
    textFrom: "page-list",
    limit: CANDIDATES,
  } as const;
  const apart = ({ timestamp }: Page) => distance(timestamp, ref.timestamp);
  return (await index.pages(scope, query))
    .filter((page) => page.standing !== "hidden" && isLinkable(page.url) && (atAnyTime || apart(page) === 0))
    .sort((a, b) => apart(a) - apart(b))[0];
}

export interface Neighbours {
  previous?: Capture;
  next?: Capture;
}

/** The captures before and after one, in any crawl. Redirects are passed over, as they tend to lead back to it. */
export async function neighboursOf(index: SearchIndex, scope: Scope, own: Capture): Promise<Neighbours> {
  if (own.attachedTo) return {};
  const [earlier, later] = await Promise.all([
    capturesOf(index, scope, own.url, { to: own.timestamp, reverse: true, limit: CANDIDATES }),
    capturesOf(index, scope, own.url, { from: own.timestamp, limit: CANDIDATES }),
  ]);
  const beyond = (side: Capture[]) =>
    side
      .slice(side.findIndex(({ id }) => id === own.id) + 1)
      // Captures of one crawl at one time share an address, so a step between them would go nowhere.
      .find(
        ({ status, crawl, timestamp }) =>
          !isRedirect(status) && (crawl !== own.crawl || timestamp !== own.timestamp),
      );
  return { previous: beyond(earlier), next: beyond(later) };
}
