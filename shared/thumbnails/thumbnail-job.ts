import { isDeepStrictEqual } from "node:util";
import { BadInputError, ObjectChangedError } from "../base/errors.ts";
import type { Carrel, Holdings } from "../crawls/carrel.ts";
import { THUMBNAILS } from "../crawls/thumbnails.ts";
import { indexHolds, save } from "../ingest/commit.ts";
import type { Crawl } from "../model/crawl.ts";
import type { JobOf, Verdict } from "../model/job.ts";
import { candidates } from "./candidates.ts";
import { thumbnailOf } from "./picture.ts";

/** Makes a crawl's thumbnail, and notes in its record which capture it shows. */
export async function makeThumbnail(carrel: Carrel, { key }: JobOf<"thumbnail">): Promise<Verdict> {
  const crawl = await carrel.catalog.crawlAt(key);
  // An ingest that is yet to end will queue this again.
  if (crawl?.status !== "indexed" || !(await indexHolds(carrel, crawl))) return "done";
  const pin = (await carrel.catalog.curation()).crawls.get(crawl.id)?.thumbnail;
  try {
    const { thumbnail, picture } =
      (await firstUsable(carrel, crawl, pin && "url" in pin ? pin.url : undefined)) ?? {};
    if (picture) await carrel.derived.put(THUMBNAILS + crawl.id, picture);
    if (!isDeepStrictEqual(thumbnail, crawl.thumbnail)) await save(carrel, { ...crawl, thumbnail });
  } catch (error) {
    if (!(error instanceof ObjectChangedError)) throw error;
  }
  return "done";
}

export async function firstUsable(holdings: Holdings, crawl: Crawl, pinned?: string) {
  for await (const { body, ...thumbnail } of candidates(holdings, crawl, pinned)) {
    try {
      return { thumbnail, picture: await thumbnailOf(body) };
    } catch (error) {
      if (!(error instanceof BadInputError)) throw error;
    }
  }
  return undefined;
}
