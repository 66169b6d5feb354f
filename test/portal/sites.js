import { createPortal } from "../../shared/portal/app.ts";
import { createReplay } from "../../shared/replay/app.ts";
import { page } from "../support/wacz.js";

export const URLS = { portalUrl: "https://portal.example", replayUrl: "https://replay.example" };

export function appsOf(holdings, audience, urls = URLS) {
  const options = { audience, ...urls };
  return { portal: createPortal(holdings, options), replay: createReplay(holdings, options) };
}

/** A page for `wacz`. */
export function captured(url, ts, title, body = "Some words.") {
  return { url, ts, html: page(title, body) };
}

export function setCollection(carrel, collection, fields) {
  return carrel.catalog.record({ kind: "set-collection", collection, fields }, "test");
}

export async function textAt(app, path) {
  return (await app.request(path)).text();
}

/** Every `href` or `src` of a page that matches, unescaped. */
export function linksIn(html, pattern) {
  return [...html.matchAll(/ (?:href|src|source)="([^"]*)"/g)]
    .map(([, link]) => link.replaceAll("&amp;", "&").replaceAll("&#39;", "'"))
    .filter((link) => pattern.test(link));
}

/** The addresses that a browser asks of the replay host for a portal's page. */
export async function replayPathsOf({ portal, replay }, path) {
  const [view] = linksIn(await textAt(portal, path), /\/view\?/);
  const [manifest] = linksIn(await textAt(replay, view), /replay\.json$/);
  const { resources, pagesQueryUrl } = await (await replay.request(manifest)).json();
  return { view, manifest, pages: pagesQueryUrl, file: resources[0].path };
}
