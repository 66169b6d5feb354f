import { afterAll, beforeAll, expect, it } from "vitest";
import { runJob } from "../../shared/app/run-job.ts";
import { ENGINES } from "../support/engines.js";
import { testHome } from "../support/home.js";
import { describeWith } from "../support/needs.js";
import { pageList, wacz } from "../support/wacz.js";
import { appsOf, captured, linksIn, textAt } from "./sites.js";

const HOME = "https://town.example/";
const ODD_URLS = [
  "https://town.example/a%2Fb/100%25?next=https://x.example//y&q=a+b%20c",
  "https://town.example/a/b/100%25?next=https://x.example//y&q=a+b%20c",
  "https://town.example/half%zz/it's",
  "https://town.example/Ελλάδα?q=日本",
  "https://town.example/web/2020/https://other.example/",
  "https://town.example/line%0Abreak%E2%80%A8",
  "http://town.example:8080/",
];
/** The list of a history, without its calendar. */
const rowsOf = (html) => html.replace(/<table.*?<\/table>/gs, "");
const MAY = "2024-05-01T10:00:00Z";

for (const engine of ENGINES) {
  describeWith(engine.needs, `capture addresses on ${engine.name}`, () => {
    let home, portal, first, second;
    const redirectOf = async (path) => (await portal.request(path)).headers.get("location");
    const viewerOf = async (path) =>
      Object.fromEntries(new URL(linksIn(await textAt(portal, path), /\/view\?/)[0]).searchParams);
    const hitFor = async (q) => linksIn(await textAt(portal, `/search?q=${q}`), /^\/web\/\d/)[0];

    beforeAll(async () => {
      home = await testHome({ engine });
      const early = [captured(HOME, "2020-01-10T00:00:00Z", "Early"), captured(HOME, MAY, "Twin", "castor")];
      const odd = ODD_URLS.map((url, i) => captured(url, MAY, "Odd", `oddity${i}`));
      const redirect = { url: "http://town.example/", ts: MAY, status: 301, headers: { Location: HOME } };
      first = await home.add("town/a.wacz", wacz({ pages: [...early, ...odd], records: [redirect] }));
      second = await home.add("town/b.wacz", wacz({ pages: [captured(HOME, MAY, "Twin", "pollux")] }));
      ({ portal } = appsOf(home.carrel, "loopback"));
    });
    afterAll(() => home.close());

    it.each([
      ["1999", "20200110000000"],
      ["20200110000001", "20200110000000"],
      ["202203", "20200110000000"],
      ["202204", "20240501100000"],
      ["2999", "20240501100000"],
    ])("sends the time %s to the nearest capture, at %s", async (asked, nearest) => {
      expect(await redirectOf(`/web/${asked}/${HOME}`)).toBe(`/web/${nearest}/${HOME}`);
    });

    it.each(["town.example", "www.town.example/", "https:/town.example/"])(
      "finds a page by the spelling %s",
      async (url) => {
        expect((await viewerOf(`/web/20240501100000/${url}`)).url).toBe(HOME);
      },
    );

    it("opens each hit in its own crawl where two hold one URL at one time", async () => {
      expect((await viewerOf(await hitFor("castor"))).crawl).toBe(first.id);
      expect((await viewerOf(await hitFor("pollux"))).crawl).toBe(second.id);
    });

    it.each(ODD_URLS.map((url, i) => [url, i]))("keeps %s whole from hit to viewer", async (url, i) => {
      expect(await viewerOf(await hitFor(`oddity${i}`))).toEqual({
        crawl: first.id,
        ts: "20240501100000",
        url,
      });
    });

    it("lists every capture of a URL, latest first", async () => {
      const links = linksIn(rowsOf(await textAt(portal, "/web/*/town.example")), /^\/web\/\d/);
      expect(links.slice(0, 3).sort()).toEqual(
        [
          `/web/20240501100000~${first.id}/${HOME}`,
          `/web/20240501100000~${first.id}/http://town.example/`,
          `/web/20240501100000~${second.id}/${HOME}`,
        ].sort(),
      );
      expect(links.slice(3)).toEqual([`/web/20200110000000~${first.id}/${HOME}`]);
    });

    it("pages through a long history without losing a capture", async () => {
      const url = "https://town.example/logo.png";
      const records = Array.from({ length: 520 }, (_, i) => ({
        url,
        ts: new Date(Date.UTC(2020, 0, 1 + i)).toISOString(),
        mime: "image/png",
      }));
      await home.add("town/daily.wacz", wacz({ records }));
      const latest = await textAt(portal, `/web/*/${url}`);
      const earlier = await textAt(portal, linksIn(latest, /^\/web\/\d{14}\*/)[0]);
      const links = linksIn(rowsOf(latest + earlier), /^\/web\/\d+~/);
      expect([links.length, new Set(links).size]).toEqual([520, 520]);
      expect(latest).not.toContain("First capture");
      expect(await textAt(portal, `/web/2020*/${url}`)).toContain("366 captures up to 31 December 2020");
    });

    it("says that a URL was not captured, and that a time is impossible", async () => {
      for (const time of ["2024", "*"]) {
        const reply = await portal.request(`/web/${time}/https://town.example/never`);
        expect([reply.status, await reply.text()]).toEqual([
          404,
          expect.stringContaining("Not in this archive"),
        ]);
      }
      const reply = await portal.request(`/web/20241350/${HOME}`);
      expect([reply.status, await reply.text()]).toEqual([
        400,
        expect.stringContaining("20241350 is not a time"),
      ]);
    });

    it("gives the text while an access copy is being made, and replays the page, unlabelled, once it is", async () => {
      const pages = [captured("https://packed.example/", MAY, "Packed", "squeezed words")];
      await home.drop("town/deflated.wacz", wacz({ pages }, { deflate: /warc/ }));
      await runJob(home.carrel, home.jobs.shift(), { deadline: Number.POSITIVE_INFINITY });
      const html = await textAt(portal, await hitFor("squeezed"));
      expect(html).toContain("being prepared");
      expect(html).toContain("squeezed words");
      expect(html).not.toContain("<iframe");
      await home.settle();
      const ready = await textAt(portal, await hitFor("squeezed"));
      expect(ready).toContain("<iframe");
      expect(ready).not.toMatch(/access copy/i);
    });

    it("opens the text of a listed page that has no capture, though another crawl captured its URL", async () => {
      const listed = [
        { url: "https://town.example/ghost", ts: MAY, title: "Ghost", text: "spectral words" },
        { url: HOME, ts: MAY, title: "Echo", text: "phantom words" },
      ];
      const records = [captured("https://town.example/real", MAY, "Real")];
      await home.add(
        "town/ghosts.wacz",
        wacz({ records, members: { "pages/pages.jsonl": pageList(listed) } }),
      );
      for (const word of ["spectral", "phantom"]) {
        const html = await textAt(portal, await hitFor(word));
        expect(html).toMatch(new RegExp(`holds no capture of the page itself.*${word} words`, "s"));
        expect(html).not.toContain("<iframe");
      }
      expect(await redirectOf("/web/*/town.example/ghost")).toMatch(/^\/web\/20240501100000~/);
    });

    it("opens the text of a page whose WARC is missing", async () => {
      const pages = [{ ...captured("https://lost.example/", MAY, "Lost"), text: "mislaid words" }];
      await home.add("town/lost.wacz", wacz({ pages, members: { "archive/data.warc.gz": undefined } }));
      const html = await textAt(portal, await hitFor("mislaid"));
      expect(html).toMatch(/its record is missing from the file.*mislaid words/s);
      expect(html).not.toContain("<iframe");
    });

    it("finds an attachment only through its own crawl", async () => {
      const url = "file:///screenshot.png";
      const scoop = (site) =>
        wacz({
          pages: [captured(site, MAY, "Shot"), { url, ts: MAY, mime: "image/png", body: site }],
          manifest: { software: "Scoop 0.6", mainPageUrl: site },
        });
      const one = await home.add("town/one.wacz", scoop("https://one.example/"));
      const two = await home.add("town/two.wacz", scoop("https://two.example/"));
      for (const { id } of [one, two]) {
        const [link] = linksIn(await textAt(portal, `/crawl/${id}`), /file:/);
        expect(await viewerOf(link)).toMatchObject({ crawl: id, url });
      }
      for (const time of ["20240501100000", `20240501100000~${first.id}`, "*"]) {
        expect((await portal.request(`/web/${time}/${url}`)).status).toBe(404);
      }
    });
  });
}
