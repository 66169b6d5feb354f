import type { Handler } from "hono";
import { parseTime } from "../formats/timestamp.ts";
import { findShown } from "../web/shown.ts";
import type { SiteEnv } from "../web/site.ts";
import { Banner } from "./banner.tsx";
import { readingOf } from "./reading.ts";

/** The banner for where a frame has gone, so that what it says comes from the index and not from the archived page. */
export const bannerRoute =
  (form: "web" | "view"): Handler<SiteEnv> =>
  async (c) => {
    const { url = "", at, ts = "", crawl } = c.req.query();
    const { timestamp } = parseTime(ts);
    const find = (url: string) => findShown(c.var.holdings.index, c.var.scope, { url, timestamp, crawl });
    const [loaded, drawn] = await Promise.all([find(url), at ? find(at) : undefined]);
    // Scripts draw a page under another address. If the crawl has that page too, it is what a reload would show.
    const isOwnPage =
      drawn?.page && !drawn.lack && drawn.crawl.id === crawl && drawn.capture.key !== loaded?.capture.key;
    const shown = isOwnPage ? drawn : loaded;
    return shown ? c.render(<Banner {...(await readingOf(c.var, shown, form))} />) : c.notFound();
  };
