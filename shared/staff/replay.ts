import { isDeepStrictEqual } from "node:util";
import type { Hono } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { LRUCache } from "lru-cache";
import { EVERYTHING } from "../access/scope.ts";
import type { Holdings } from "../carrel.ts";
import { createReplay } from "../replay/app.ts";
import { rawPath } from "../web/addresses.ts";
import { createSite, type SiteEnv } from "../web/site.ts";
import { isOwnRequest, type SignIn } from "./session.ts";
import { type Bearer, pathDigest, type Ticket } from "./tickets.ts";

const COOKIE = "__Host-carrel-pass";
const ATTRIBUTES = { httpOnly: true, secure: true, sameSite: "None", partitioned: true } as const;
const PASS_SECONDS = 3600;
/** ReplayWeb.page keeps what it has read, where the next crawl's scripts would find it. */
const FORGET = '"storage"';
const REFUSED = "Open this page again from the portal, where you may need to sign in.";

/** Lets the viewer's service worker read one crawl, and those that hold the originals of its revisits. */
type Pass = Bearer & { crawl: string };

/** The host on which material behind sign-in replays. Nothing of an archive is served without a ticket or a pass. */
export function createStaffReplay(
  holdings: Holdings,
  { portalUrl, seal, staffReplayUrl }: { portalUrl: string } & Pick<SignIn, "seal" | "staffReplayUrl">,
): Hono<SiteEnv> {
  const site = { audience: "public", portalUrl, replayUrl: staffReplayUrl } as const;
  const framed = { "Content-Security-Policy": `default-src 'none'; frame-ancestors ${portalUrl}` };
  const replays = new LRUCache<string, Hono<SiteEnv>>({
    max: 50,
    memoMethod: (bearer) => createReplay(holdings, { ...site, ...JSON.parse(bearer) }),
  });
  const replayFor = ({ audience, groups }: Bearer) => replays.memo(JSON.stringify({ audience, groups }));
  const player = createReplay(holdings, site);

  const app = createSite(holdings, site);
  app.on("GET", ["/", "/robots.txt", "/static/*", "/replay/*"], (c) => player.fetch(c.req.raw));

  app.get("/ticket/:ticket/*", async (c) => {
    const token = c.req.param("ticket");
    const path = rawPath(c.req.url).slice(`/ticket/${token}`.length);
    const ticket = await seal.open<Ticket>("ticket", token);
    if (ticket?.path !== pathDigest(path)) return c.text(REFUSED, 403, framed);
    const { method, headers } = c.req.raw;
    c.res = await replayFor(ticket).fetch(new Request(staffReplayUrl + path, { method, headers }));
    if (!path.startsWith("/view?") || !c.res.ok) return c.res;

    const pass: Pass = {
      audience: ticket.audience,
      groups: ticket.groups,
      crawl: c.req.query("crawl") ?? "",
    };
    const held = await seal.open<Pass>("pass", getCookie(c, COOKIE));
    if (!isDeepStrictEqual(held, pass)) c.header("Clear-Site-Data", FORGET);
    setCookie(c, COOKIE, await seal.close("pass", pass, PASS_SECONDS), ATTRIBUTES);
    return c.res;
  });

  app.on("GET", ["/c/:crawl/*", "/files/:crawl/*"], async (c) => {
    // The public replay host is framed by the same portal, so its scripts' requests carry the cookie too.
    const pass = isOwnRequest(c) ? await seal.open<Pass>("pass", getCookie(c, COOKIE)) : undefined;
    const id = c.req.param("crawl") ?? "";
    const covered =
      pass &&
      (pass.crawl === id || (await holdings.index.crawl(EVERYTHING, pass.crawl))?.dependsOn.includes(id));
    return covered ? replayFor(pass).fetch(c.req.raw) : c.text(REFUSED, 403);
  });

  // The portal frames this on signing out, as only such a frame has the viewer's cookie and storage.
  app.get("/leave", (c) => {
    setCookie(c, COOKIE, "", { ...ATTRIBUTES, maxAge: 0 });
    return c.text("Signed out.", 200, { ...framed, "Clear-Site-Data": FORGET });
  });

  app.notFound((c) => c.text(REFUSED, 403));
  return app;
}
