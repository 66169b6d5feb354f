import { Hono, type MiddlewareHandler } from "hono";
import type { Holdings } from "../crawls/carrel.ts";
import type { Decision } from "../crawls/rules.ts";
import { type Audience, showsCollection } from "../model/scope.ts";
import { preflightReply } from "./cors.ts";
import type { SignIn, Visitor } from "./session.ts";

export interface SiteOptions {
  audience: Audience;
  /** The reader groups that the audience is in. */
  groups?: readonly string[];
  /** The one collection that is served, if no other is. */
  collection?: string;
  /** Origins. They must differ in host name, since cookies ignore ports. */
  portalUrl: string;
  replayUrl: string;
  signIn?: SignIn;
}

/** What a handler finds in `c.var`. */
export interface SiteEnv {
  Variables: Decision & SiteOptions & { holdings: Holdings; visitor?: Visitor };
}

const DEFAULT_HEADERS = {
  // Only static files say otherwise, so that no cache outlives a change of access.
  "Cache-Control": "private, no-store",
  "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
};

/** What all sites have in common: they give nothing to other sites and, but for the workroom, only read. */
export function createSite(
  holdings: Holdings,
  options: SiteOptions,
  headers = {},
  methodsAt = (_path: string) => ["GET", "HEAD"],
): Hono<SiteEnv> {
  const defaults = Object.entries({ ...DEFAULT_HEADERS, ...headers });
  return new Hono<SiteEnv>().use(async (c, next) => {
    c.set("holdings", holdings);
    c.set("audience", options.audience);
    c.set("groups", options.groups);
    c.set("signIn", options.signIn);
    c.set("portalUrl", options.portalUrl);
    c.set("replayUrl", options.replayUrl);
    c.set("collection", options.collection);
    const methods = methodsAt(c.req.path);
    if (methods.includes(c.req.method)) await next();
    else {
      const error = { status: 405, message: `${c.req.method} is not answered here.` };
      c.res = preflightReply(c) ?? c.json({ error }, 405, { Allow: methods.join(", ") });
    }
    for (const [name, value] of defaults) {
      if (!c.res.headers.has(name)) c.res.headers.set(name, value);
    }
  });
}

/** Routes registered after this one have a scope. If the rules cannot be read, they do not run. */
export const decideAccess: MiddlewareHandler<SiteEnv> = async (c, next) => {
  const { scope, curation } = await c.var.holdings.rules.decide(c.var.audience, c.var.groups);
  const { collection } = c.var;
  const collections =
    collection === undefined ? scope.collections : [collection].filter((id) => showsCollection(scope, id));
  c.set("scope", { ...scope, collections });
  c.set("curation", curation);
  await next();
};
