import { onTestFinished } from "vitest";
import { offerOf, screeningJobs } from "../../shared/crawls/download-offer.ts";
import { filePath } from "../../shared/model/addresses.ts";
import { passTime } from "../importers/syncing.js";
import { appsOf, setCollection, URLS } from "../portal/sites.js";
import { page } from "../support/wacz.js";

export const SITE = "https://town.example/";
export const pageOf = (word) => ({ url: SITE + word, html: page(word, `About ${word}.`) });
export const COOKIE = { type: "request", url: `${SITE}members`, headers: { Cookie: "session=1" } };

/** A home whose collection "town" is public, with what a curator and a reader do about its files. */
export async function town(open) {
  const home = await open();
  onTestFinished(home.close);
  const { carrel } = home;
  const { catalog } = carrel;
  await setCollection(carrel, "town", { access: "public" });
  const self = {
    crawl: (key) => catalog.crawlAt(key),
    offer: async (key) => offerOf(await catalog.curation(), await catalog.crawlAt(key)),
    /** Allows downloads, and leaves the jobs waiting. */
    async allow(collection = "town") {
      await setCollection(carrel, collection, { downloads: true });
      home.jobs.push(...screeningJobs(await catalog.curation(), await catalog.crawls()));
    },
    /** The sites, once they know of the latest rules. */
    sites(audience = "public", groups) {
      passTime(3000);
      return appsOf(carrel, audience, { ...URLS, groups });
    },
    /** Asks for a file, and follows a redirect to the bucket. */
    async download(key, audience, groups) {
      const reply = await self.sites(audience, groups).replay.request(filePath(await catalog.crawlAt(key)));
      return reply.status === 302 ? fetch(reply.headers.get("location")) : reply;
    },
    async status(...what) {
      const reply = await self.download(...what);
      await reply.arrayBuffer();
      return reply.status;
    },
  };
  return Object.assign(home, self);
}
