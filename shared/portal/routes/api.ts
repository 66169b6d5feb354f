import { Hono } from "hono";
import { BadInputError } from "../../errors.ts";
import { parseTime } from "../../formats/timestamp.ts";
import { searchPages } from "../../search/search-pages.ts";
import { capturePath, historyPath } from "../../web/addresses.ts";
import type { SiteEnv } from "../../web/site.ts";
import { findCapture } from "../find-capture.ts";
import { wholeNumber } from "../parameters.ts";
import { readSearchState } from "../search-state.ts";
import { captureTime } from "../wording.ts";

export const apiRoutes = new Hono<SiteEnv>()
  .get("/search", async (c) => {
    const offset = wholeNumber(c, "offset", 0, 10_000_000);
    const limit = wholeNumber(c, "limit", 0, 100);
    return c.json(
      await searchPages(c.var.holdings.index, c.var.scope, { ...readSearchState(c), offset, limit }),
    );
  })
  // The banner asks this, so that what it says comes from the index and not from the archived page.
  .get("/nearest", async (c) => {
    const { url, ts = "", crawl } = c.req.query();
    const { timestamp, valid } = parseTime(ts);
    if (!url || !valid) throw new BadInputError('Give "url", and "ts" as a time such as 20240131120000.');
    const capture = await findCapture(c.var.holdings.index, c.var.scope, {
      url,
      timestamp,
      crawl: crawl || undefined,
    });
    if (!capture) return c.notFound();
    return c.json({
      url: capture.url,
      timestamp: capture.timestamp,
      crawl: capture.crawl,
      when: captureTime(capture),
      links: {
        web: capturePath(capture),
        text: capturePath(capture, "text"),
        history: historyPath(capture.url),
      },
    });
  });
