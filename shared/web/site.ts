import { Hono, type MiddlewareHandler } from "hono";
import type { Decision } from "../access/rules.ts";
import type { Audience } from "../access/scope.ts";
import type { Holdings } from "../carrel.ts";

export interface SiteOptions {
  audience: Audience;
  /** Origins. They must differ in host name, since cookies ignore ports. */
  portalUrl: string;
  replayUrl: string;
}

/** What a handler finds in `c.var`. */
export interface SiteEnv {
  Variables: Decision & SiteOptions & { holdings: Holdings };
}

const DEFAULT_HEADERS = {
  // Only static files say otherwise, so that no cache outlives a change of access.
  "Cache-Control": "private, no-store",
  "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
};

/** What the portal and the replay host have in common: they only read, and give nothing to other sites. */
export function createSite(holdings: Holdings, options: SiteOptions, headers = {}): Hono<SiteEnv> {
  const defaults = Object.entries({ ...DEFAULT_HEADERS, ...headers });
  return new Hono<SiteEnv>().use(async (c, next) => {
    c.set("holdings", holdings);
    c.set("audience", options.audience);
    c.set("portalUrl", options.portalUrl);
    c.set("replayUrl", options.replayUrl);
    if (c.req.method === "GET" || c.req.method === "HEAD") await next();
    else c.res = c.text("Only GET and HEAD are answered here.", 405, { Allow: "GET, HEAD" });
    for (const [name, value] of defaults) {
      if (!c.res.headers.has(name)) c.res.headers.set(name, value);
    }
  });
}

/** Routes registered after this one have a scope. If the rules cannot be read, they do not run. */
export const decideAccess: MiddlewareHandler<SiteEnv> = async (c, next) => {
  const { scope, curation } = await c.var.holdings.rules.decide(c.var.audience);
  c.set("scope", scope);
  c.set("curation", curation);
  await next();
};
