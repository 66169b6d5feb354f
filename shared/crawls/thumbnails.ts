import { createHash } from "node:crypto";
import type { Catalog } from "../catalog/catalog.ts";
import type { Curation } from "../model/actions.ts";
import type { Crawl } from "../model/crawl.ts";
import type { Parts } from "./carrel.ts";
import type { Decision } from "./rules.ts";

type Stores = Parts<"catalog" | "derived" | "index">;

/** The folder of thumbnails. In `derived/` they are named by crawl id, and a curator's uploads in the catalog by hash. */
export const THUMBNAILS = "thumbnails/";
/** How many of a collection's latest crawls are looked at for one. */
const CRAWLS_TRIED = 25;

export async function keepPicture({ store }: Catalog, bytes: Buffer): Promise<{ picture: string }> {
  const picture = createHash("sha256").update(bytes).digest("hex");
  await store.put(THUMBNAILS + picture, bytes);
  return { picture };
}

export function pinnedPicture({ crawls }: Curation, { id }: Crawl): string | undefined {
  const pin = crawls.get(id)?.thumbnail;
  return pin && "picture" in pin ? pin.picture : undefined;
}

export function hasThumbnail(curation: Curation, crawl: Crawl): boolean {
  return Boolean(pinnedPicture(curation, crawl) ?? crawl.thumbnail);
}

export async function crawlThumbnail(holdings: Stores, curation: Curation, crawl: Crawl) {
  const picture = pinnedPicture(curation, crawl);
  if (picture) return holdings.catalog.store.get(THUMBNAILS + picture);
  return crawl.thumbnail && holdings.derived.get(THUMBNAILS + crawl.id);
}

/** The curator's choice, else that of the latest crawl that this reader may see. */
export async function collectionThumbnail(holdings: Stores, { scope, curation }: Decision, id: string) {
  const { catalog, index } = holdings;
  const pin = curation.collections.get(id)?.thumbnail;
  if (pin && "picture" in pin) return catalog.store.get(THUMBNAILS + pin.picture);
  const pinned = pin && (await index.crawl(scope, pin.crawl));
  const { crawls } = await index.crawls(scope, { collection: id, limit: CRAWLS_TRIED });
  // A PDF's screenshot is mostly the browser's viewer.
  const ofPdf = ({ thumbnail }: Crawl) =>
    Number(thumbnail?.from === "screenshot" && /\.pdf$/i.test(thumbnail.page));
  const shown = [pinned, ...crawls.sort((a, b) => ofPdf(a) - ofPdf(b))].find(
    (crawl) => crawl?.collection === id && hasThumbnail(curation, crawl),
  );
  return shown ? crawlThumbnail(holdings, curation, shown) : undefined;
}
