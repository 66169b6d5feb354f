import type { Hono } from "hono";
import { jsxRenderer } from "hono/jsx-renderer";
import { protocolRoutes } from "../api/routes.ts";
import type { Holdings } from "../crawls/carrel.ts";
import { signedInRoutes } from "../staff/tickets.ts";
import { brandingRoutes } from "../web/branding.ts";
import { createSite, decideAccess, type SiteEnv, type SiteOptions } from "../web/site.ts";
import { staticFile, VERSIONED } from "../web/static-files.ts";
import { pageHeaders } from "./headers.ts";
import { captureRoutes } from "./routes/captures.tsx";
import { exportRoutes } from "./routes/export.tsx";
import { fixityRoutes } from "./routes/fixity.ts";
import { holdingsRoutes } from "./routes/holdings.tsx";
import { notFound, onError } from "./routes/problems.tsx";
import { searchRoutes } from "./routes/search.tsx";
import { thumbnailRoutes } from "./routes/thumbnails.ts";

const PICTURES = ["icon.svg", "no-thumbnail.svg"];
const SCRIPTS_AND_STYLES = [
  "base.css",
  "search.css",
  "records.css",
  "capture.css",
  "banner.js",
  "time.css",
  "workroom.css",
  "workroom.js",
  "redraw.js",
  "upload.js",
];

/** The reading room. It shows what archives say as text, and runs none of their scripts. */
export function createPortal(holdings: Holdings, options: SiteOptions): Hono<SiteEnv> {
  const app = createSite(holdings, options, pageHeaders(options));
  for (const name of PICTURES) app.get(`/static/${name}`, staticFile(`static/${name}`));
  for (const name of SCRIPTS_AND_STYLES) app.get(`${VERSIONED}/${name}`, staticFile(`static/${name}`));

  app.use(jsxRenderer());
  app.route("/", brandingRoutes);
  if (options.signIn) app.route("/", signedInRoutes(options, options.signIn));
  app.use(decideAccess);
  app.route("/", protocolRoutes);
  app.route("/", holdingsRoutes);
  app.route("/", searchRoutes);
  app.route("/", exportRoutes);
  app.route("/", captureRoutes);
  app.route("/", thumbnailRoutes);
  app.route("/", fixityRoutes);

  app.notFound(notFound);
  app.onError(onError);
  return app;
}
