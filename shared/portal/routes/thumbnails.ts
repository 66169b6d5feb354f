import { type Context, Hono } from "hono";
import { collectionThumbnail, crawlThumbnail } from "../../crawls/thumbnails.ts";
import { showsCollection } from "../../model/scope.ts";
import { pictureType } from "../../thumbnails/picture.ts";
import type { SiteEnv } from "../../web/site.ts";

export const NO_THUMBNAIL = "/static/no-thumbnail.svg";

/** A hidden crawl or collection gets the same placeholder as one without a picture. */
function answer(c: Context<SiteEnv>, bytes?: Buffer) {
  const type = bytes && pictureType(bytes);
  return type ? c.body(new Uint8Array(bytes), 200, { "Content-Type": type }) : c.redirect(NO_THUMBNAIL);
}

export const thumbnailRoutes = new Hono<SiteEnv>().get("/thumbnail", async (c) => {
  const { holdings, scope, curation } = c.var;
  const { collection, crawl: id = "" } = c.req.query();
  if (collection) {
    const shown = showsCollection(scope, collection);
    return answer(c, shown ? await collectionThumbnail(holdings, c.var, collection) : undefined);
  }
  const crawl = await holdings.index.crawl(scope, id);
  return answer(c, crawl && (await crawlThumbnail(holdings, curation, crawl)));
});
