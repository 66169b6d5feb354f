import { type Context, Hono } from "hono";
import { BadInputError } from "../../errors.ts";
import { parseTime } from "../../formats/timestamp.ts";
import { canReplay } from "../../replay/manifest.ts";
import { capturePath, rawPath } from "../../web/addresses.ts";
import type { SiteEnv } from "../../web/site.ts";
import { capturesOf, findCapture } from "../find-capture.ts";
import { History } from "../views/history.tsx";
import { NotCaptured } from "../views/not-captured.tsx";
import { Opening } from "../views/opening.tsx";
import { PageText } from "../views/page-text.tsx";
import { Replay } from "../views/replay.tsx";

const HISTORY = /^\/web\/(\d*)(?:\*|%2a)\/(.+)/i;
const CAPTURE = /^\/(web|text)\/(\d+)(?:(?:~|%7e)([0-9a-f]+))?\/(.+)/i;
const MOST_CAPTURES = 500;

export const captureRoutes = new Hono<SiteEnv>()
  .on("GET", ["/web/*", "/text/*"], (c) => {
    const path = rawPath(c.req.url);
    const [, until, listed] = HISTORY.exec(path) ?? [];
    if (listed) return showHistory(c, listed, until ? timeOf(until) : undefined);
    const [, form, time = "", crawl, url] = CAPTURE.exec(path) ?? [];
    return url ? showCapture(c, form === "text" ? form : "web", url, timeOf(time), crawl) : c.notFound();
  })
  .get("/open", (c) => c.render(<Opening />));

function timeOf(digits: string): string {
  const { timestamp, valid } = parseTime(digits);
  if (valid) return timestamp;
  throw new BadInputError(
    `${digits} is not a time. Write it as YYYYMMDDhhmmss, or leave off the later parts.`,
  );
}

function notCaptured(c: Context<SiteEnv>, url: string) {
  c.status(404);
  return c.render(<NotCaptured url={url} />);
}

async function showHistory(c: Context<SiteEnv>, url: string, to?: string) {
  const { holdings, scope } = c.var;
  const captures = await capturesOf(holdings.index, scope, url, {
    to,
    reverse: true,
    limit: MOST_CAPTURES + 1,
  });
  if (captures.length === 0) return notCaptured(c, url);
  const [next] = captures.splice(MOST_CAPTURES);
  return c.render(<History url={url} captures={captures} until={to} earlier={next?.timestamp} />);
}

async function showCapture(
  c: Context<SiteEnv>,
  form: "web" | "text",
  url: string,
  timestamp: string,
  named?: string,
) {
  const { holdings, scope } = c.var;
  const capture = await findCapture(holdings.index, scope, { url, timestamp, crawl: named });
  const crawl = capture && (await holdings.index.crawl(scope, capture.crawl));
  if (!capture || !crawl) return notCaptured(c, url);
  if (capture.timestamp !== timestamp || (named && named !== crawl.id)) {
    return c.redirect(capturePath({ ...capture, crawl: named && crawl.id }, form));
  }
  const [page] = await holdings.index.pages(scope, { ids: [capture.id], limit: 1 });
  const shown = { capture, crawl, page: page?.standing === "hidden" ? undefined : page };
  return c.render(form === "web" && canReplay(crawl) ? <Replay {...shown} /> : <PageText {...shown} />);
}
