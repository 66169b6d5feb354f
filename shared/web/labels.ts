import { restrictionsOn } from "../crawls/restrictions.ts";
import type { Crawl } from "../model/crawl.ts";
import { resultOf } from "../model/fixity-event.ts";
import { accessOf, barriersTo } from "../model/visibility.ts";
import type { Shown } from "./shown.ts";
import type { SiteEnv } from "./site.ts";

type Site = SiteEnv["Variables"];
export type Subject = Parameters<typeof restrictionsOn>[1] & { collection: string };

export const ACCESS_LABELS = { public: undefined, private: "Private", unpublished: "Not yet published" };

/** What keeps a crawl or capture from the public. Only staff learn of holds and restrictions. */
export function marksOn({ audience, curation }: Site, subject: Subject): string[] {
  const barriers = barriersTo(curation, { ...subject, id: "url" in subject ? subject.crawl : subject.id });
  const isStaff = audience === "staff";
  return [
    ACCESS_LABELS[accessOf(curation, subject.collection)],
    isStaff && barriers.some(({ code }) => code === "held") && "Held",
    isStaff && restrictionsOn(curation, subject).length > 0 && "Restricted",
  ].filter((mark) => typeof mark === "string");
}

export function marksOnShown(site: Site, { capture, page }: Pick<Shown, "capture" | "page">): string[] {
  return marksOn(site, { ...page, ...capture });
}

/** What a banner says of the file behind the page. */
export function fileLabels(crawl: Crawl): string[] {
  return resultOf(crawl) === "MODIFIED" ? ["Its file has changed since it arrived"] : [];
}
