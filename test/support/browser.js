import { createServer } from "node:http";
import { setTimeout } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import axe from "axe-core";

import { afterEach, beforeEach } from "vitest";
import { launchBrowser } from "./chromium.js";
import { SOAK } from "./soak.js";

const launched = new Map();

/** Profiles in a Chromium that is started once for all the files that a worker runs. `close` closes them. */
export async function openBrowser({ partitioned = true } = {}) {
  if (!launched.has(partitioned)) launched.set(partitioned, launchBrowser({ partitioned }));
  const browser = await launched.get(partitioned);
  const profiles = [];
  const newContext = async (options) => profiles[profiles.push(await browser.newContext(options)) - 1];
  return {
    newContext,
    newPage: async (options) => (await newContext(options)).newPage(),
    close: () => Promise.all(profiles.map((profile) => profile.close())),
  };
}

/**
 * Gives each test of a suite a new `room.tab` in `room.browser`, with no cookies. The profile, and so the service
 * worker and the cache, is the suite's, unless `freshProfiles` or a soak gives each test its own.
 */
export function openTabForEachTest(room, { freshProfiles = SOAK } = {}) {
  let profile;
  beforeEach(async () => {
    profile ??= await room.browser.newContext();
    room.tab = await profile.newPage();
  });
  afterEach(async () => {
    if (freshProfiles) {
      await profile.close();
      profile = undefined;
      return;
    }
    await Promise.all(profile.pages().map((tab) => tab.close()));
    await Promise.all([profile.unrouteAll(), profile.clearCookies()]);
  });
}

/**
 * A portal on 127.0.0.1 and a replay host on localhost. `appsFor({portalUrl, replayUrl})` gives
 * `{portal, replay}`, each with a `fetch(request)`.
 */
export async function serveSites(appsFor) {
  const listen = () =>
    new Promise((resolve) => {
      const server = createServer().listen(0, "127.0.0.1", () => resolve(server));
    });
  const servers = { portal: await listen(), replay: await listen() };
  const urls = {
    portalUrl: `http://127.0.0.1:${servers.portal.address().port}`,
    replayUrl: `http://localhost:${servers.replay.address().port}`,
  };
  const apps = await appsFor(urls);
  for (const [name, server] of Object.entries(servers))
    server.on("request", getRequestListener(apps[name].fetch));
  const close = () => {
    for (const server of Object.values(servers)) server.close().closeAllConnections();
  };
  return { ...urls, close };
}

/** The archived page within a portal's replay page: inside the viewer, whether or not the portal frames that. */
export function archivedPage(page, { framed = true } = {}) {
  return (framed ? page.frameLocator("iframe") : page).frameLocator("iframe");
}

/** Delivers one of our scripts well after the page that names it, as a slow line may. */
export function holdBack(page, script) {
  return page.route(`**/static/**/${script}`, (route) => setTimeout(4000).then(() => route.continue()));
}

/** What axe finds on the page itself, one line for each fault. Archived pages are not ours to mend. */
export async function accessibilityFaults(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run(document, { iframes: false }));
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`));
}
