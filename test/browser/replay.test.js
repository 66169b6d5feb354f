import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { builtFile } from "../../shared/base/assets.ts";
import { captured } from "../portal/sites.js";
import { CORPUS, describeWith } from "../support/needs.js";
import { wacz, zip } from "../support/wacz.js";
import { readingRoom } from "./reading-room.js";

const MAY = "2024-05-01T10:00:00Z";
const JUNE = "2024-06-01T10:00:00Z";

describeWith(["chromium"], "replay", () => {
  const room = readingRoom();
  const { archived, shows, bannerSays, follow } = room;

  beforeAll(() => room.home.add("sample/sample.wacz", readFile(builtFile("sample.wacz"))));

  it("goes from a typed search to the archived page, with its stylesheet and picture", async () => {
    await room.visit("/");
    await room.tab.getByLabel("Search all collections").fill("vanish");
    await room.tab.keyboard.press("Enter");
    await room.tab.getByRole("link", { name: "A Field Guide to Web Archives" }).click();
    await shows("A web page can change overnight");
    await bannerSays("Archived copy from 14 March 2023, 10:00:00 UTC");
    const look = (img) => [img.naturalWidth, getComputedStyle(img).borderRadius];
    await expect.poll(() => archived().locator("img").evaluate(look)).toEqual([640, "12px"]);
  });

  it("opens a link in a new tab under the banner", async () => {
    await room.openHit("vanish");
    const [tab] = await Promise.all([
      room.tab.context().waitForEvent("page"),
      follow("Fixity", { button: "middle" }),
    ]);
    await shows("Disks fail quietly", tab);
    await bannerSays("21 October 2024", tab);
  });

  it("opens each of a crawl's two captures of one URL", async () => {
    for (const word of ["lighthouses", "bookshops", "lighthouses"]) {
      await room.openHit(word);
      await shows(word);
    }
  });

  it("keeps page and script in the hit's own crawl where two crawls share URL, time and file name", async () => {
    const words = ["castor", "pollux"];
    for (const word of words) {
      const body = `${word} <img src="/absent.png"><script src="/who.js"></script>`;
      const script = { url: "https://duplicates.example/who.js", ts: MAY, mime: "text/javascript" };
      const records = [{ ...script, body: `document.body.append("script of ${word}")` }];
      await room.home.add(
        `town/${word}/crawl.wacz`,
        wacz({ pages: [captured("https://duplicates.example/", MAY, "Twin", body)], records }),
      );
    }
    for (const word of [...words, ...words]) {
      await room.openHit(word);
      await shows(`${word} script of ${word}`);
    }
  });

  it("follows a link into another crawl and back, and owns up to one that leads nowhere", async () => {
    const links = 'departure <a href="https://quay.example/?berth=2">Sail</a> <a href="/lost">Drift</a>';
    await room.home.add(
      "town/ferry.wacz",
      wacz({ pages: [captured("https://ferry.example/", MAY, "Ferry", links)] }),
    );
    await room.home.add(
      "town/quay.wacz",
      wacz({ pages: [captured("https://quay.example/?berth=2", JUNE, "Quay", "arrival")] }),
    );
    await room.openHit("departure");
    await follow("Sail");
    await bannerSays("quay.wacz");
    await bannerSays("1 June 2024");
    await shows("arrival");
    await room.tab.evaluate(() => history.back());
    await bannerSays("ferry.wacz");
    await shows("departure");
    await follow("Drift");
    await room.tab.getByRole("heading", { name: "Not in this archive" }).waitFor();
  });

  it.each([
    ["deck", "part-"],
    ["cabin", "μέρος "],
  ])("replays the %s pages of a multi-WACZ whose packages are named like %s1.wacz", async (word, stem) => {
    const members = {};
    for (let i = 0; i < 5; i++) {
      const body = `${word}${i} <a href="/${i + 1}">Next</a>`;
      members[`${stem}${i}.wacz`] = await wacz({
        pages: [captured(`https://${word}.example/${i}`, MAY, "Ship", body)],
      });
    }
    const resources = Object.keys(members).map((name) => ({ name, path: name }));
    const manifest = JSON.stringify({ profile: "multi-wacz-package", resources });
    await room.home.add(`town/${word}.wacz`, zip({ ...members, "datapackage.json": manifest }));
    await room.openHit(`${word}3`);
    await shows(`${word}3`);
    await follow("Next");
    await shows(`${word}4`);
    await bannerSays(`https://${word}.example/4`);
  });

  it.each([
    ["names its file", { "WARC-Refers-To-Container": "file://original.wacz" }, "named"],
    ["does not name its file", {}, "unnamed"],
  ])("replays a revisit whose original is in another crawl, when it %s", async (_, container, word) => {
    const url = `https://${word}.example/`;
    await room.home.add(
      `${word}/original.wacz`,
      wacz({ pages: [captured(url, MAY, "Same", `${word} stillness`)] }),
    );
    const warc = { "WARC-Refers-To-Target-URI": url, "WARC-Refers-To-Date": MAY, ...container };
    const revisit = { ...captured(url, JUNE, "Same", `${word} stillness`), type: "revisit", warc };
    await room.home.add(`${word}/later.wacz`, wacz({ pages: [revisit] }));
    await room.visit(`/web/20240601100000/${url}`);
    await shows(`${word} stillness`);
    expect(room.tab.frames().at(-1).url()).toContain("/20240601100000mp_/");
    await bannerSays("later.wacz");
  });

  describeWith(["corpus"], "of real archives", () => {
    it.each([
      "browsertrix-2023-mit-libraries.wacz",
      "awp-0.8-webrecorder.wacz",
      "scoop-2023-signed.wacz",
      "browsertrix-multi.wacz",
      "awp-0.9-revisit-pages.wacz",
    ])("shows the first hit of %s under its own title", async (name) => {
      const crawl = await room.home.add(`corpus/${name}`, readFile(join(CORPUS, "wacz", name)));
      await room.visit(`/search?crawl=${crawl.id}&type=html&sort=oldest`);
      const hit = room.tab.locator("#results h3 a").first();
      const title = await hit.innerText();
      await hit.click();
      await expect
        .poll(() =>
          archived()
            .locator("html")
            .evaluate(() => document.title),
        )
        .toBe(title);
      await bannerSays("Archived copy from");
    });
  });
});
