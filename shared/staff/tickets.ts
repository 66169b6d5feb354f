import { type Context, Hono } from "hono";
import { hashOf } from "../base/ids.ts";
import { findCapture } from "../lookup/find-capture.ts";
import { rawPath } from "../model/addresses.ts";
import type { Audience } from "../model/scope.ts";
import { timeOf } from "../web/parameters.ts";
import { isOwnRequest, type SignIn, visitorOf } from "../web/session.ts";
import type { SiteEnv, SiteOptions } from "../web/site.ts";

/** For someone signed in, every link to the replay host goes through here, and is sent on to one host or the other. */
const SWITCH = "/staff/replay";
const TICKET_SECONDS = 60;

export interface Bearer {
  audience: Audience;
  groups: string[];
}

/** Good for one address on the staff replay host. */
export type Ticket = Bearer & { path: string };

/** The portal's part in sign-in. It goes before `decideAccess`. */
export function signedInRoutes(open: SiteOptions, { seal, staffReplayUrl }: SignIn): Hono<SiteEnv> {
  /** A page that anyone may see replays where anyone's would, out of reach of all that is behind sign-in. */
  async function isOpenPage(c: Context<SiteEnv>): Promise<boolean> {
    const { crawl, url = "", ts = "" } = c.req.query();
    const { rules, index } = c.var.holdings;
    const { scope } = await rules.decide(open.audience);
    const timestamp = timeOf(ts);
    const capture = await findCapture(index, scope, { url, timestamp, crawl });
    return capture?.timestamp === timestamp && capture.crawl === crawl;
  }

  return new Hono<SiteEnv>()
    .use(async (c, next) => {
      const visitor = await visitorOf(c, "reading", seal);
      if (visitor) {
        c.set("visitor", visitor);
        c.set("groups", visitor.groups);
        c.set("replayUrl", open.portalUrl + SWITCH);
        if (visitor.staff) c.set("audience", "staff");
      }
      await next();
    })
    .get(`${SWITCH}/*`, async (c) => {
      const { visitor, audience } = c.var;
      const path = rawPath(c.req.url).slice(SWITCH.length);
      if (!path.startsWith("/")) return c.notFound();
      const needsTicket = path.startsWith("/view?") ? !(await isOpenPage(c)) : /^\/(files|web)\//.test(path);
      if (!visitor || !isOwnRequest(c) || !needsTicket) return c.redirect(open.replayUrl + path);
      const ticket: Ticket = { audience, groups: visitor.groups, path: pathDigest(path) };
      return c.redirect(
        `${staffReplayUrl}/ticket/${await seal.close("ticket", ticket, TICKET_SECONDS)}${path}`,
      );
    });
}

/** An archived URL may be too long to carry twice. */
export function pathDigest(path: string): string {
  return hashOf([path]);
}
