import type { Context, MiddlewareHandler } from "hono";
import type { SiteEnv } from "./site.ts";

const OPEN_PATHS = /^\/(cdx$|(api|timemap|timegate)\/|web\/[^/]+id_\/)/;

/** The answer to a browser that asks whether a script may send headers such as `Accept-Datetime`. It tells of no holdings. */
export function preflightReply({ req }: Context): Response | undefined {
  if (req.method !== "OPTIONS" || !req.header("Access-Control-Request-Method") || !OPEN_PATHS.test(req.path))
    return undefined;
  const headers = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Methods": "GET, HEAD",
    "Access-Control-Allow-Headers": "*",
    "Access-Control-Max-Age": "86400",
  };
  return new Response(null, { status: 204, headers });
}

/**
 * Lets any site's scripts read what is public. A request from another origin is answered as the public's,
 * whoever else this server serves, so no reply holds both these headers and anything unpublished.
 */
export const openToOtherSites: MiddlewareHandler<SiteEnv> = async (c, next) => {
  const origin = c.req.header("Origin");
  if (origin !== undefined && origin !== c.var.portalUrl && c.var.audience !== "public") {
    const { scope, curation } = await c.var.holdings.rules.decide("public");
    c.set("audience", "public");
    c.set("scope", scope);
    c.set("curation", curation);
  }
  await next();
  if (c.var.audience !== "public" || c.var.groups?.length) return;
  c.res.headers.set("Access-Control-Allow-Origin", "*");
  c.res.headers.set("Access-Control-Expose-Headers", "*");
};
