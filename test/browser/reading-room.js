import { afterAll, beforeAll, expect } from "vitest";
import { appsOf } from "../portal/sites.js";
import { archivedPage, openBrowser, openTabForEachTest, serveSites } from "../support/browser.js";
import { testHome } from "../support/home.js";

/**
 * A served installation for the suite, and a new tab for each test. `open` is that of a set-up.
 * With `framed: false`, the browser allows no service worker in the portal's frame.
 */
export function readingRoom({ open = testHome, framed = true, freshProfiles, ...options } = {}) {
  const room = {
    visit: (path, tab = room.tab) => tab.goto(room.sites.portalUrl + path),
    async openHit(q, tab = room.tab) {
      await room.visit(`/search?q=${encodeURIComponent(q)}`, tab);
      await tab.locator("#results h3 a").first().click();
    },
    archived: (tab = room.tab) => archivedPage(tab, { framed }),
    // A frame that is between two pages has no text yet.
    textOf: (locator) => locator.innerText({ timeout: 1000 }).catch(() => ""),
    shows: (text, tab) => expect.poll(() => room.textOf(room.archived(tab).locator("body"))).toContain(text),
    bannerSays: (text, tab = room.tab) =>
      expect.poll(() => room.textOf(tab.locator(".banner"))).toContain(text),
    follow: (name, options) => room.archived().getByRole("link", { name, exact: true }).click(options),
  };
  beforeAll(async () => {
    room.home = await open(options);
    room.sites = await serveSites((urls) => appsOf(room.home.carrel, "loopback", urls));
    room.browser = await openBrowser({ partitioned: framed });
  });
  openTabForEachTest(room, { freshProfiles });
  afterAll(async () => {
    await room.browser.close();
    room.sites.close();
    await room.home.close();
  });
  return room;
}
