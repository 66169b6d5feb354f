import { afterAll, beforeAll, beforeEach } from "vitest";
import { startSites } from "../../cli/server/sites.ts";
import { openBrowser, openTabForEachTest } from "../support/browser.js";
import { testHome } from "../support/home.js";
import { startProvider } from "./provider.js";

/** An installation served as by `serve --manage`, with a provider, and a new tab for each test. */
export function servedWithSignIn({ settings, prepare, secret, partitioned, freshProfiles } = {}) {
  const room = {
    visit: (path) => room.tab.goto(room.sites.portalUrl + path),
    async signIn(name, path = "/workroom/sign-in") {
      await room.visit(path);
      await room.tab.locator("[name=login]").fill(name);
      await room.tab.keyboard.press("Enter");
      await room.tab.locator(".masthead").waitFor();
      await room.tab.waitForLoadState();
    },
    /** As the signed-in browser asks from a page of the portal. */
    ask: (path, options) =>
      room.tab.request.fetch(room.sites.portalUrl + path, { maxRedirects: 0, ...options }),
    post: (path, form = {}) =>
      room.ask(path, { method: "POST", form, headers: { origin: room.sites.portalUrl } }),
  };
  beforeAll(async () => {
    room.provider = await startProvider();
    const signIn = {
      issuer: room.provider.issuer,
      clientId: "carrel",
      staffGroup: "archivists",
      staff: ["Listed@library.example"],
    };
    room.home = await testHome({ settings: { signIn, ...settings } });
    room.carrel = room.home.carrel;
    room.carrel.queue.backlog = async () => room.home.jobs.length;
    await prepare?.(room);
    room.sites = await startSites(room.carrel, { port: 0, replayPort: 0, bind: "127.0.0.1", manage: true });
    room.provider.register(room.sites.portalUrl, secret);
    room.browser = await openBrowser({ partitioned });
  });
  beforeEach(() => {
    room.provider.tamper = undefined;
  });
  openTabForEachTest(room, { freshProfiles });
  afterAll(async () => {
    await room.browser.close();
    room.sites.close();
    room.provider.close();
    await room.home.close();
  });
  return room;
}
