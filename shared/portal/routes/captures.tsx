import { type Context, Hono } from "hono";
import { compactTime } from "../../formats/timestamp.ts";
import { capturesOf } from "../../lookup/find-capture.ts";
import { type CaptureForm, type CaptureRef, capturePath, rawPath } from "../../model/addresses.ts";
import { bannerRoute } from "../../replay/banner.tsx";
import { captureViewOf, isOtherSecond } from "../../replay/capture-view.ts";
import { timeOf } from "../../web/parameters.ts";
import { findShown } from "../../web/shown.ts";
import type { SiteEnv } from "../../web/site.ts";
import { PageText } from "../views/page-text.tsx";
import { Replay } from "../views/replay.tsx";
import { showCitation } from "./citations.tsx";
import { showComparison, showHistory } from "./history.tsx";
import { notCaptured } from "./problems.tsx";

const HISTORY = /^\/web\/(\d*)(?:\*|%2[aA])\/(.+)/;
const CAPTURE = /^\/(web|text|cite|bibtex|ris)\/(\d+)(?:(?:~|%7[eE])([0-9a-f]+))?(?:\.([\w-]+))?\/(.+)/;

export const captureRoutes = new Hono<SiteEnv>()
  .on("GET", ["/web/*", "/text/*", "/cite/*", "/bibtex/*", "/ris/*"], async (c) => {
    const path = rawPath(c.req.url);
    const [, until, listed] = HISTORY.exec(path) ?? [];
    if (listed) return showHistory(c, listed, until);
    const [, form, time = "", crawl, fragment, url] = CAPTURE.exec(path) ?? [];
    if (!url) return c.notFound();
    const hash = fragment ? `#${Buffer.from(fragment, "base64url")}` : "";
    const ref = { url: url + hash, timestamp: timeOf(time), crawl };
    // A year, a month or a day means a capture within it, even if one just before it is nearer.
    const [first] =
      time.length < 14 ? await capturesOf(c.var, url, { crawl, from: ref.timestamp, limit: 1 }) : [];
    if (first && compactTime(first.timestamp).startsWith(time)) {
      return c.redirect(capturePath({ ...first, crawl: crawl && first.crawl }, form as CaptureForm));
    }
    return showCapture(c, form as CaptureForm, ref, time.length >= 14);
  })
  .get("/compare", showComparison)
  .get("/banner", bannerRoute("web"));

/** `isExact`: the address gives a time to the second. */
async function showCapture(c: Context<SiteEnv>, form: CaptureForm, ref: CaptureRef, isExact: boolean) {
  const shown = await findShown(c.var, ref);
  if (!shown) return notCaptured(c, ref.url, ref.timestamp);
  const { capture, crawl } = shown;
  const hasBanner = form === "web" || form === "text";
  // If the linked capture is gone, a browser gets the nearest with a notice. Programs get a redirect to it.
  const showsNotice =
    hasBanner &&
    isExact &&
    c.req.header("Sec-Fetch-Dest") === "document" &&
    isOtherSecond(ref.timestamp, capture.timestamp);
  if (!showsNotice && (capture.timestamp !== ref.timestamp || (ref.crawl && ref.crawl !== crawl.id)))
    return c.redirect(capturePath({ ...capture, crawl: ref.crawl && crawl.id }, form));
  if (!hasBanner) return showCitation(c, form, shown);
  const view = await captureViewOf(c.var, shown, form, ref.timestamp);
  return c.render(form === "web" && view.replays ? <Replay {...view} /> : <PageText {...view} form="text" />);
}
