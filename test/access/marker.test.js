import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { addRestriction } from "../../shared/access/restrictions.ts";
import { EVERYTHING } from "../../shared/access/scope.ts";
import { setCollection } from "../portal/sites.js";
import { archivedPage, launchBrowser, serveSites } from "../support/browser.js";
import { corpusFile } from "../support/corpus.js";
import { describeWith } from "../support/needs.js";
import { listOf } from "../support/property.js";
import { SET_UPS } from "../support/set-ups.js";
import { addPointingCrawls, HOME, MARKER, SECRET, stockTown } from "./town.js";
import { addressesOf, leaksIn, sitesNow, visitAll } from "./visitor.js";

const SECRETS = [MARKER, "dossier"];

async function knownAddresses({ carrel }, crawls, words) {
  const ofCrawl = async (crawl) =>
    addressesOf(crawl, await listOf(carrel.index.documentsOf(EVERYTHING, crawl, "captures")), words);
  return (await Promise.all(crawls.map(ofCrawl))).flat();
}

const filesIn = ({ replies }) =>
  [...replies.values()].filter(({ text }) => text.includes("\ndatapackage.json\n"));

/** Every route was asked, none failed or took a write, and no reply has a secret. */
function expectNoneOf(secrets, visit) {
  const { replies, unasked, written } = visit;
  const failed = [...replies].filter(([, { status }]) => status >= 500).map(([address]) => address);
  const faults = { unasked, written, failed, leaks: leaksIn(visit, secrets) };
  expect(faults).toEqual({ unasked: [], written: [], failed: [], leaks: [] });
}

for (const { name, needs, open } of SET_UPS) {
  const fresh = async () => {
    const home = await open();
    onTestFinished(home.close);
    return home;
  };

  describeWith([...needs, "chromium"], `a withdrawn page on ${name}`, () => {
    let home;
    let crawls;
    let before;
    beforeAll(async () => {
      home = await open();
      crawls = [...(await stockTown(home)), ...(await addPointingCrawls(home))];
      before = await visitAll(home, await knownAddresses(home, crawls, ["harbour", "gossip"]));
      await addRestriction(home.carrel, { url: SECRET, reason: "Asked for" }, "test");
    });
    afterAll(() => home.close());

    it("was to be found in pages, replies and files before", () => {
      const leaks = leaksIn(before, [MARKER]).join("\n");
      for (const path of [
        "/search",
        "/export",
        "/crawl/",
        "/api/pages/",
        "/mirror",
        "/short",
        "id_/",
        ".wacz",
      ])
        expect(leaks).toContain(path);
    });

    it("is in no reply of any route, and in no file", async () => {
      const after = await visitAll(
        home,
        [...before.replies.keys()].filter((one) => !one.includes("X-Amz-")),
      );
      expectNoneOf(SECRETS, after);
      expect(filesIn(after).length).toBeGreaterThanOrEqual(4);
      for (const { text } of filesIn(after)) expect(text).toContain("Access copy of");
    });

    it("leaves the other pages of its crawls to replay", async () => {
      const sites = await serveSites((urls) => sitesNow(home, "public", urls));
      const browser = await launchBrowser();
      onTestFinished(() => browser.close().then(sites.close));
      const tab = await browser.newPage();
      for (const [url, words] of [
        [`${HOME}ferry`, "Harbour ferry"],
        [HOME, "Harbour tides"],
      ]) {
        await tab.goto(`${sites.portalUrl}/web/2024/${url}`);
        if ((await home.settle()) > 0) await tab.reload();
        await expect.poll(() => archivedPage(tab).locator("body").innerText()).toContain(words);
        expect(await tab.locator(".banner").innerText()).toContain("access copy");
      }
      const colour = () =>
        archivedPage(tab)
          .locator("p")
          .evaluate((p) => getComputedStyle(p).color);
      await expect.poll(colour).toBe("rgb(1, 2, 3)");
    });
  });

  describeWith(needs, `hidden crawls on ${name}`, () => {
    it.each([
      ["a private collection", ({ carrel }) => setCollection(carrel, "town", { access: "private" }), 0],
      [
        "a withdrawn crawl",
        ({ carrel }, { id }) => addRestriction(carrel, { crawl: id, reason: "Asked for" }, "test"),
        1,
      ],
    ])("gives nothing of %s", async (_, hide, files) => {
      const home = await fresh();
      const crawls = await stockTown(home);
      const addresses = await knownAddresses(home, crawls, ["harbour"]);
      await hide(home, crawls[0]);
      const after = await visitAll(home, addresses);
      // The second crawl's own revisit record names the URL, which no rule withdraws.
      expectNoneOf(files ? [MARKER] : SECRETS, after);
      expect(filesIn(after)).toHaveLength(files);
    });
  });

  describeWith([...needs, "corpus"], `a withdrawn Scoop capture on ${name}`, () => {
    it("goes with its screenshot, snapshots and raw exchanges", async () => {
      const home = await fresh();
      await setCollection(home.carrel, "scoop", { access: "public" });
      const crawl = await home.add("scoop/signed.wacz", corpusFile("scoop-2023-signed.wacz"));
      const addresses = await knownAddresses(home, [crawl], ["domain"]);
      const secrets = ["illustrative", "Example Domain", "example.com", "%PDF", "\x89PNG", "JFIF"];
      const before = leaksIn(await visitAll(home, addresses), secrets).join();
      for (const secret of secrets) expect(before).toContain(secret);
      await addRestriction(home.carrel, { url: "example.com", reason: "Asked for" }, "test");
      const after = await visitAll(home, addresses);
      expectNoneOf(secrets, after);
      expect(filesIn(after)).toEqual([]);
    });
  });
}
