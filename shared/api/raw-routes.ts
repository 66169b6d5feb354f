import { Hono } from "hono";
import { openToOtherSites } from "../web/cors.ts";
import type { SiteEnv } from "../web/site.ts";
import { asksForRaw, wantedRaw } from "./capture-address.ts";
import { rawHeaders } from "./raw/headers.ts";
import { redirectOf } from "./raw/redirect.ts";
import { sendPayload } from "./raw/send.ts";
import { notCaptured, onRefusal } from "./refusal.ts";

/** The archived bytes of one capture. It goes on the replay host, after `decideAccess`. */
export const rawRoutes = new Hono<SiteEnv>().onError(onRefusal).get("/web/*", openToOtherSites, (c) => {
  if (!asksForRaw(c)) return c.notFound();
  const wanted = wantedRaw(c);
  return sendPayload(c, async (records) => {
    const reply = (await records.find(wanted)) ?? (await notCaptured(c.var.holdings));
    const { capture, status, record, holder } = reply;
    const headers = rawHeaders(c.var.portalUrl, capture, record);
    const location = await redirectOf(records.lookup, capture, reply.location);
    if (location) headers.set("Location", location);
    return { holder, status, headers, acceptEncoding: c.req.header("Accept-Encoding") };
  });
});
