import { expect, it } from "vitest";
import { captured } from "../portal/sites.js";
import { archivedPage, holdBack } from "../support/browser.js";
import { describeWith } from "../support/needs.js";
import { wacz } from "../support/wacz.js";
import { readingRoom } from "./reading-room.js";

const MAY = "2024-05-01T10:00:00Z";

/** Runs in the archived page. wombat hands it a stand-in for `window`, so it first takes the real one. */
async function probe(portalUrl) {
  const portal = window.__WBProxyRealObj__.top;
  const viewer = portal[0];
  const attempts = {
    viewer: () => viewer.document.title,
    page: () => portal.document.title,
    storage: () => portal.localStorage.secret,
    cookies: () => portal.document.cookie,
    sharedStorage: () => viewer.localStorage.secret ?? "nothing",
    sharedCookies: () => viewer.document.cookie || "nothing",
    request: async () => (await viewer.fetch(`${portalUrl}/api/search`)).status,
  };
  const outcome = {};
  for (const [name, attempt] of Object.entries(attempts)) {
    outcome[name] = await Promise.resolve()
      .then(attempt)
      .catch((error) => error.name);
  }
  document.querySelector("output").textContent = JSON.stringify(outcome);
}

describeWith(["chromium"], "an archived script", () => {
  const room = readingRoom({ freshProfiles: true });

  it("runs, and reaches the viewer, but not the portal's page, storage or cookies", async () => {
    const body = `probing <output></output><script>(${probe})("${room.sites.portalUrl}")</script>`;
    await room.home.add(
      "town/probe.wacz",
      wacz({ pages: [captured("https://probe.example/", MAY, "Probe", body)] }),
    );
    await room.tab.context().addCookies([{ name: "secret", value: "cookie", url: room.sites.portalUrl }]);
    await room.visit("/");
    await room.tab.evaluate(() => localStorage.setItem("secret", "stored"));
    await room.openHit("probing");

    expect(JSON.parse(await archivedPage(room.tab).locator("output:not(:empty)").innerText())).toEqual({
      viewer: "Archived page",
      page: "SecurityError",
      storage: "SecurityError",
      cookies: "SecurityError",
      sharedStorage: "nothing",
      sharedCookies: "nothing",
      request: "TypeError",
    });
    expect(await room.tab.evaluate(() => [localStorage.secret, document.cookie])).toEqual([
      "stored",
      "secret=cookie",
    ]);
  });

  it("can put only text in the banner, and cannot remove it", async () => {
    await room.home.add(
      "town/calm.wacz",
      wacz({ pages: [captured("https://calm.example/", MAY, "Calm", "placid")] }),
    );
    await holdBack(room.tab, "banner.js");
    await room.openHit("placid");
    await archivedPage(room.tab).getByText("placid").waitFor();
    const address = room.tab.url();
    const url = "javascript:alert(1)//<img src=x>";
    const messages = [
      "blocked",
      null,
      { url: {}, ts: 1 },
      { url, crawl: "0", ts: "19990101000000", parts: [null, { url, timestamp: "never" }] },
    ];
    // Sent until they are the last word, as the viewer's own may still be on their way.
    const forge = async () => {
      const shown = await room.tab.locator("#address, #when").allInnerTexts();
      await room.tab.frames()[1].evaluate(
        (all) =>
          all.forEach((one) => {
            const { port1, port2 } = new MessageChannel();
            parent.postMessage(one, "*", [port2]);
            port1.postMessage("blocked");
          }),
        messages,
      );
      return shown;
    };
    await expect.poll(forge, { interval: 500 }).toEqual([url, "Archived copy, date unknown"]);
    expect(await room.tab.locator('img[src="x"], a[href*="javascript"]').count()).toBe(0);
    expect(room.tab.url()).toBe(address);
  });
});
