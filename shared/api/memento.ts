import { type Context, Hono, type MiddlewareHandler } from "hono";
import { BadInputError } from "../base/errors.ts";
import { END_OF_TIME, parseTime } from "../formats/timestamp.ts";
import { parseWebUrl } from "../formats/url-key.ts";
import { capturesOf, findCapture } from "../lookup/find-capture.ts";
import { capturePath, rawPath, urlInPath } from "../model/addresses.ts";
import { noCaptures, Refusal } from "../model/refusal.ts";
import { openToOtherSites } from "../web/cors.ts";
import type { SiteEnv } from "../web/site.ts";
import { asksForRaw, embeddedUrl, rawCapturePath, wantedRaw } from "./capture-address.ts";
import {
  httpDate,
  LINK_FORMAT,
  link,
  linkHeader,
  mementoLink,
  timeGateUrl,
  timeMapUrl,
  urlInLink,
} from "./links.ts";
import { notCaptured, refuseIfIncomplete } from "./refusal.ts";

const CAPTURE = /^\/web\/(\d+)(?:(?:~|%7e)([0-9a-f]+))?\/(.+)/i;
const HTTP_DATE = /^[A-Z][a-z]{2}, (\d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT)$/;
const MOST_MEMENTOS = 100_000;

/** Adds the Memento headers to the page that the portal renders for a capture. */
const mementoHeaders: MiddlewareHandler<SiteEnv> = async (c, next) => {
  const { portalUrl } = c.var;
  const [, digits = "", crawl, url] = CAPTURE.exec(rawPath(c.req.url)) ?? [];
  const { timestamp, valid } = parseTime(digits);
  if (!url || !valid) return next();
  if (embeddedUrl(url) !== url) return c.redirect(capturePath({ url: embeddedUrl(url), timestamp, crawl }));
  const [capture] = await Promise.all([
    // The page's own handler makes the same lookup, and reports any fault.
    findCapture(c.var, { url, timestamp, crawl }).catch(() => undefined),
    next(),
  ]);
  if (!capture || c.res.status !== 200) return;
  const rawUrl = portalUrl + rawCapturePath({ ...capture, url: urlInLink(capture.url) });
  c.res.headers.set("Memento-Datetime", httpDate(capture.timestamp));
  c.res.headers.append("Link", linkHeader(portalUrl, capture, link(rawUrl, { rel: "alternate" })));
};

export const mementoRoutes = new Hono<SiteEnv>()
  .get("/timegate/*", async (c) => {
    const { holdings, portalUrl } = c.var;
    c.header("Vary", "accept-datetime");
    const timestamp = acceptedTime(c.req.header("Accept-Datetime"));
    const capture = await findCapture(c.var, { url: originalIn(c, 1), timestamp });
    if (!capture) return notCaptured(holdings);
    c.header("Link", linkHeader(portalUrl, capture));
    return c.redirect(portalUrl + capturePath({ url: capture.url, timestamp: capture.timestamp }));
  })
  .get("/timemap/link/*", async (c) => {
    const { portalUrl } = c.var;
    const { url, mementos, first, last } = await readTimeMap(c);
    const span = { from: httpDate(first.timestamp), until: httpDate(last.timestamp) };
    const links = [
      link(timeMapUrl(portalUrl, url), { rel: "self", type: LINK_FORMAT, ...span }),
      link(timeGateUrl(portalUrl, url), { rel: "timegate" }),
      link(url, { rel: "original" }),
      ...mementos.map((one) =>
        mementoLink(portalUrl, one, `${one === first ? "first " : ""}${one === last ? "last " : ""}memento`),
      ),
    ];
    return c.body(`${links.join(",\n")}\n`, 200, { "Content-Type": LINK_FORMAT });
  })
  .get("/timemap/json/*", async (c) => {
    const { portalUrl } = c.var;
    const { url, mementos, first, last } = await readTimeMap(c);
    const entry = ({ url, timestamp }: typeof first) => ({
      datetime: `${timestamp.slice(0, 19)}Z`,
      uri: portalUrl + capturePath({ url, timestamp }),
    });
    return c.json({
      original_uri: url,
      timegate_uri: timeGateUrl(portalUrl, url),
      timemap_uri: {
        link_format: timeMapUrl(portalUrl, url),
        json_format: timeMapUrl(portalUrl, url, "json"),
      },
      mementos: { first: entry(first), last: entry(last), list: mementos.map(entry) },
    });
  })
  .get(
    "/web/*",
    (c, next) => (asksForRaw(c) ? openToOtherSites(c, next) : mementoHeaders(c, next)),
    async (c, next) => {
      if (!asksForRaw(c)) return next();
      const { holdings, replayUrl } = c.var;
      const capture = await findCapture(c.var, wantedRaw(c));
      return capture ? c.redirect(replayUrl + rawCapturePath(capture)) : notCaptured(holdings);
    },
  );

/** All that follows the route's own segments, query string included. */
function originalIn(c: Context, segments: number): string {
  const written = rawPath(c.req.url)
    .split("/")
    .slice(segments + 1)
    .join("/");
  if (!written) throw new BadInputError("Put the original URL at the end of this address.");
  return embeddedUrl(written);
}

function acceptedTime(header?: string): string {
  if (header === undefined) return END_OF_TIME;
  const written = HTTP_DATE.exec(header)?.[1];
  const date = new Date(written ?? "");
  // Date rolls 30 February over into March.
  if (written && date.toUTCString().endsWith(written)) return date.toISOString();
  throw new BadInputError("Accept-Datetime must be an HTTP date such as Sun, 01 Mar 2026 10:00:00 GMT.");
}

async function readTimeMap(c: Context<SiteEnv>) {
  const asked = originalIn(c, 2);
  await refuseIfIncomplete(c.var.holdings);
  const captures = await capturesOf(c.var, asked, { limit: MOST_MEMENTOS + 1 });
  if (captures.length > MOST_MEMENTOS) {
    throw new Refusal(422, `This URL has more than ${MOST_MEMENTOS} captures. Page through them at /cdx.`);
  }
  // Crawls that hold the same capture share its address.
  const mementos = [...new Map(captures.map((one) => [`${one.timestamp} ${one.url}`, one])).values()];
  const [first, last] = [mementos[0], mementos.at(-1)];
  if (!first || !last) throw noCaptures();
  return { url: urlInPath(parseWebUrl(asked)?.href ?? asked), mementos, first, last };
}
