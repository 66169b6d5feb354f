import { Hono } from "hono";
import { openToOtherSites } from "../web/cors.ts";
import type { SiteEnv } from "../web/site.ts";
import { cdxServer } from "./cdx/server.ts";
import { discoveryRoutes } from "./discovery.ts";
import { jsonRoutes } from "./json/routes.ts";
import { mementoRoutes } from "./memento.ts";
import { onRefusal } from "./refusal.ts";

/** What the portal says to programs. It goes after `decideAccess`, and before the routes for people. */
export const protocolRoutes = new Hono<SiteEnv>()
  .onError(onRefusal)
  .on("GET", ["/api/*", "/cdx", "/timemap/*", "/timegate/*"], openToOtherSites)
  .route("/", jsonRoutes)
  .get("/cdx", cdxServer)
  .route("/", mementoRoutes)
  .route("/", discoveryRoutes);
