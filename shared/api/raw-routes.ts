import { Hono } from "hono";
import type { SiteEnv } from "../web/site.ts";
import { openToOtherSites } from "./cors.ts";
import { onRefusal } from "./refusal.ts";

/** The archived bytes of one capture. It goes on the replay host, after `decideAccess`. */
export const rawRoutes = new Hono<SiteEnv>()
  .onError(onRefusal)
  .get("/web/*", openToOtherSites, (c) => c.notFound());
