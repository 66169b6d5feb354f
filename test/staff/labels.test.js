import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { addRestriction } from "../../shared/crawls/restrictions.ts";
import { captured, setCollection } from "../portal/sites.js";
import { archivedPage, openBrowser } from "../support/browser.js";
import { describeWith } from "../support/needs.js";
import { wacz } from "../support/wacz.js";
import { servedWithSignIn } from "./served.js";

const site = (name, body) => captured(`https://${name}.example/`, "2024-05-01T10:00:00Z", name, body);
const pathOf = (name) => `/web/20240501100000/https://${name}.example/`;

describeWith(["chromium"], "the labels over a replayed page", () => {
  const room = servedWithSignIn({
    async prepare({ home, carrel }) {
      await setCollection(carrel, "town", { access: "public" });
      await setCollection(carrel, "vault", { access: "private" });
      const deeds = site("deeds", '<p>deeds</p><a href="https://will.example/">Onward</a>');
      await home.add("vault/a.wacz", wacz({ pages: [deeds, site("will", "will")] }));
      await home.add("town/a.wacz", wacz({ pages: [site("market", "market"), site("libel", "libel")] }));
      await home.add("draft/a.wacz", wacz({ pages: [site("sketch", "sketch")] }));
      for (const name of ["libel", "will"])
        await addRestriction(carrel, { url: `https://${name}.example/`, reason: "Asked for" }, "test");
    },
  });
  let strict;
  beforeAll(async () => {
    strict = await openBrowser({ partitioned: false });
  });
  afterAll(() => strict.close());

  it.for(["the portal’s", "the viewer’s own"])("are the same in %s banner", async (whose) => {
    const framed = whose === "the portal’s";
    if (!framed) {
      room.tab = await (await strict.newContext()).newPage();
    }
    const page = archivedPage(room.tab, { framed });
    const labels = () => expect.poll(() => room.tab.locator("header .tag").allInnerTexts());
    async function open(name, expected) {
      await room.tab.goto(room.sites.portalUrl + pathOf(name), { waitUntil: "commit" });
      if (!framed) await room.tab.waitForURL(/\/view\?/);
      await page.getByText(name).waitFor();
      await labels().toEqual(expected);
      const folder = process.env.CARREL_TEST_SCREENSHOTS;
      if (folder) await room.tab.screenshot({ path: join(folder, `labels-${name}-${framed}.png`) });
    }

    await open("market", []);
    await room.signIn("curator");
    await open("market", []);
    await open("sketch", ["Not yet published"]);
    await open("libel", ["Restricted"]);
    await open("deeds", ["Private"]);
    await page.getByText("Onward").click();
    await labels().toEqual(["Private", "Restricted"]);
  });
});
