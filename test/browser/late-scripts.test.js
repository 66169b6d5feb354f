import { beforeAll, expect, it } from "vitest";
import { captured } from "../portal/sites.js";
import { holdBack, openBrowser } from "../support/browser.js";
import { describeWith } from "../support/needs.js";
import { wacz } from "../support/wacz.js";
import { readingRoom } from "./reading-room.js";

const site = (name, body) => captured(`https://${name}.example/`, "2024-05-01T10:00:00Z", name, body);

describeWith(["chromium"], "a replay page whose script arrives late", () => {
  const room = readingRoom({ freshProfiles: true });
  const open = (name, tab) =>
    tab.goto(`${room.sites.portalUrl}/web/20240501100000/https://${name}.example/`, { waitUntil: "commit" });
  const onward = '<meta http-equiv="refresh" content="0; url=https://new.example/">';
  beforeAll(() =>
    room.home.add("town/a.wacz", wacz({ pages: [site("old", onward), site("new", "arrived")] })),
  );

  it("leaves a frame that may have no service worker", async ({ onTestFinished }) => {
    const browser = await openBrowser({ partitioned: false });
    onTestFinished(() => browser.close());
    const tab = await browser.newPage();
    await holdBack(tab, "banner.js");
    await open("new", tab);
    await tab.frameLocator("iframe").getByText("arrived").waitFor();
    expect(tab.url()).toContain(`${room.sites.replayUrl}/view?`);
  });

  it.for(["banner.js", "viewer.js"])("follows a page that moves on at once, with %s late", async (script) => {
    await holdBack(room.tab, script);
    await open("old", room.tab);
    await expect.poll(() => room.tab.locator("#address").innerText()).toBe("https://new.example/");
  });
});
