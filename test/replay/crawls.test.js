import { beforeAll, expect, it } from "vitest";
import { readingRoom } from "../browser/reading-room.js";
import { captured } from "../portal/sites.js";
import { corpusFile } from "../support/corpus.js";
import { describeWith } from "../support/needs.js";
import { SET_UPS } from "../support/set-ups.js";
import { itInOneVariant, SOAK } from "../support/soak.js";
import { wacz, warc } from "../support/wacz.js";
import { loadedIn, warcsIn } from "./loads.js";

const [MAY, JUNE] = ["2024-05-01T10:00:00Z", "2024-06-01T10:00:00Z"];
const sheet = (url, ts, colour) => ({ url, ts, mime: "text/css", body: `body { color: ${colour} }` });
const revisitOf = (original, warc) => ({ ...original, ts: JUNE, type: "revisit", warc });

for (const { name, needs, open } of SET_UPS) {
  describeWith(["chromium", ...needs], `a crawl of several files on ${name}`, () => {
    const itOnce = itInOneVariant(needs.length === 0);
    const room = readingRoom({ open });
    const { shows, bannerSays } = room;
    const isColoured = (colour) =>
      expect
        .poll(() =>
          room
            .archived()
            .locator("body")
            .evaluate((body) => getComputedStyle(body).color),
        )
        .toBe(colour);

    it("takes a part from the page's own file, else the nearest in its collection, else from any", async () => {
      const url = (name) => `https://parts.example/${name}`;
      const script = (name, ts, says) => ({
        url: url(`${name}.js`),
        ts,
        mime: "text/javascript",
        body: `document.body.append(" ${says}")`,
      });
      const tags = ["a", "b", "c"].map((name) => `<script src="${name}.js"></script>`).join("");
      const files = {
        "parts/1.warc.gz": [
          captured(url(""), MAY, "Parts", `assembled${tags}`),
          script("a", "2024-05-09T00:00:00Z", "own"),
        ],
        "parts/2.warc.gz": [script("a", MAY, "wrong"), script("b", JUNE, "nearest")],
        "parts/3.warc.gz": [script("b", "2020-01-01T00:00:00Z", "wrong")],
        "other/4.warc.gz": [script("b", MAY, "wrong"), script("c", JUNE, "any")],
      };
      for (const [key, specs] of Object.entries(files)) await room.home.add(key, warc(specs).bytes);
      await room.openHit("assembled");
      await shows("assembled own nearest any");
    });

    itOnce(
      "leads from an unchanged page to its own crawl's home page, as after wget --warc-dedup",
      async () => {
        const home = (ts, words) => captured("http://wget.example/", ts, "Home", words);
        const about = captured("http://wget.example/about", MAY, "About", 'unchanged <a href="/">Home</a>');
        await room.home.add("wget/first.warc.gz", warc([home(MAY, "old news"), about]).bytes);
        await room.home.add("wget/second.warc.gz", warc([home(JUNE, "fresh news"), revisitOf(about)]).bytes);
        await room.visit("/web/20240601100000/http://wget.example/about");
        await room.follow("Home");
        await shows("fresh news");
        await bannerSays("1 June 2024");
      },
    );

    it("replays a deduplicated pair of Browsertrix WACZs, each twice in one browser", async () => {
      const url = "https://pair.example/";
      const style = sheet(`${url}a.css`, MAY, "rgb(1, 2, 3)");
      const page = (path, ts, words) =>
        captured(
          url + path,
          ts,
          "Pair",
          `<link rel="stylesheet" href="/a.css">${words} <a href="/same">Same</a>`,
        );
      const same = page("same", MAY, "steady");
      const again = (original) =>
        revisitOf(original, {
          "WARC-Refers-To-Target-URI": original.url,
          "WARC-Refers-To-Date": MAY,
          "WARC-Refers-To-Container": "file://may.wacz",
        });
      const manifest = { relation: { requires: [{ filename: "may.wacz" }] } };
      await room.home.add(
        "pair/may.wacz",
        wacz({ pages: [page("", MAY, "spring"), same], records: [style] }),
      );
      await room.home.add(
        "pair/june.wacz",
        wacz({ manifest, pages: [page("", JUNE, "summer"), again(same)], records: [again(style)] }),
      );
      const visits = [
        ["summer", "1 June 2024"],
        ["spring", "1 May 2024"],
      ];
      for (const [word, date] of [...visits, ...visits]) {
        await room.openHit(word);
        await shows(word);
        await isColoured("rgb(1, 2, 3)");
        await room.follow("Same");
        await shows("steady");
        await isColoured("rgb(1, 2, 3)");
        await bannerSays(`${url}same`);
        await bannerSays(date);
      }
    });

    // The comparison with ReplayWeb.page takes real files from a bucket.
    if (needs.length > 0 && !SOAK) return;
    describeWith(["corpus"], "from real crawlers", () => {
      beforeAll(async () => {
        for (const name of [
          "heritrix-2014-data-gov-uk.warc.gz",
          "heritrix-2014-data-gov-uk-revisits.warc.gz",
        ])
          await room.home.add(`heritrix/${name}`, corpusFile(name));
      });

      it("styles Heritrix's later pages from the earlier file, also on reload", async () => {
        for (const [path, heading] of Object.entries({ about: "About", privacy: "Privacy" })) {
          await room.visit(`/web/2015/http://data.gov.uk/${path}`);
          for (const _ of [1, 2]) {
            await shows(heading);
            await bannerSays("revisits.warc.gz");
            const font = (body) => getComputedStyle(body).fontFamily;
            await expect.poll(() => room.archived().locator("body").evaluate(font)).toMatch(/sans/i);
            await room.tab.reload();
          }
        }
      });

      it("loads from a Browsertrix crawl's ten bare WARCs the 65 resources that ReplayWeb.page gets from its WACZ", async () => {
        const file = corpusFile("browsertrix-2023-mit-libraries.wacz");
        const warcs = await warcsIn(file);
        expect(warcs).toHaveLength(10);
        for (const [i, bytes] of warcs.entries()) await room.home.drop(`bare/${i}.warc.gz`, bytes);
        await room.home.settle();
        const address = `${room.sites.portalUrl}/web/2023/https://libraries.mit.edu/`;
        const loaded = await loadedIn(room.tab, address, ({ size }) => size >= 65);
        expect(loaded.size).toBeGreaterThanOrEqual(65);
      });
    });
  });
}
