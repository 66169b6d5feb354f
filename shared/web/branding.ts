import { Hono } from "hono";
import { getMimeType } from "hono/utils/mime";
import type { SiteEnv } from "./site.ts";

/** At this relative luminance, every text that base.css sets on or in the colour has a contrast of 4.5:1. */
const MOST_LUMINANCE = 0.07;
const CACHED = { "Cache-Control": "public, max-age=600" };

/** The colour itself, or the lightest shade of it that is dark enough. */
function readableShade(colour: string): string {
  const digits = colour.length === 4 ? colour.slice(1).replace(/./g, "$&$&") : colour.slice(1);
  const linear = (value = 0) => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  let rgb = [...Buffer.from(digits, "hex")];
  while (0.2126 * linear(rgb[0]) + 0.7152 * linear(rgb[1]) + 0.0722 * linear(rgb[2]) > MOST_LUMINANCE)
    rgb = rgb.map((value) => Math.floor(value * 0.98));
  return `#${Buffer.from(rgb).toString("hex")}`;
}

/** The theme and the logo are the same for every reader, so they need no access decision. */
export const brandingRoutes = new Hono<SiteEnv>()
  .get("/static/theme.css", (c) => {
    const { colour } = c.var.holdings.settings;
    const css = colour ? `:root { --deep: ${readableShade(colour)}; --link: var(--deep); }\n` : "";
    return c.body(css, 200, { ...CACHED, "Content-Type": "text/css; charset=utf-8" });
  })
  .get("/static/logo", async (c) => {
    const { settings, catalog } = c.var.holdings;
    const { logo } = settings;
    const bytes = logo && (await catalog.store.get(`branding/${logo}`));
    if (!bytes) {
      if (logo)
        console.error(`The logo is missing: there is no branding/${logo} in ${catalog.store.location}`);
      return c.redirect("/static/icon.svg");
    }
    return c.body(new Uint8Array(bytes), 200, {
      ...CACHED,
      "Content-Type": getMimeType(logo.toLowerCase()) ?? "application/octet-stream",
      // An SVG that is opened by itself could otherwise run script.
      "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    });
  });
