import { expect, it } from "vitest";
import { urlKey } from "../../shared/formats/url-key.ts";
import { listCaptures } from "../../shared/lookup/candidates.ts";
import { EVERYTHING } from "../../shared/model/scope.ts";
import { captured, setCollection } from "../portal/sites.js";
import { archivedPage } from "../support/browser.js";
import { describeWith } from "../support/needs.js";
import { itInOneVariant } from "../support/soak.js";
import { wacz } from "../support/wacz.js";
import { servedWithSignIn } from "./served.js";

const MAY = "2024-05-01T10:00:00Z";
const TS = "20240501100000";
const LETTERS = "https://papers.example/";
const DIARY = "https://papers.example/diary";
const DEEDS = "https://vault.example/";
const MARKET = "https://town.example/";
const sheet = (url, body) => ({ url, ts: MAY, mime: "text/css", body });
const links = Object.entries({ diary: DIARY, deeds: DEEDS, market: MARKET })
  .map(([name, url]) => `<a href="${url}">${name}</a>`)
  .join(" ");

for (const framed of [true, false]) {
  describeWith(
    ["chromium"],
    `replay behind sign-in, ${framed ? "in the portal's frame" : "as the top page"},`,
    () => {
      const crawls = {};
      const itOnce = itInOneVariant(framed);
      const room = servedWithSignIn({
        partitioned: framed,
        async prepare({ home, carrel }) {
          await setCollection(carrel, "town", { access: "public" });
          await setCollection(carrel, "papers", { access: "private", readers: "historians" });
          await setCollection(carrel, "vault", { access: "private" });
          const styles = `<link rel="stylesheet" href="/own.css"><link rel="stylesheet" href="${DEEDS}other.css">`;
          const files = {
            "papers/a": { pages: [captured(LETTERS, MAY, "Letters", `${styles}<p>The letters</p>${links}`)] },
            "papers/b": {
              pages: [captured(DIARY, MAY, "Diary", "The diary")],
              records: [sheet(`${LETTERS}own.css`, "p { color: rgb(1, 2, 3) }")],
            },
            "vault/a": {
              pages: [
                captured(DEEDS, MAY, "Deeds", "The deeds"),
                captured(LETTERS, "2020-01-01T00:00:00Z", "Drafts", "The drafts"),
              ],
              records: [sheet(`${DEEDS}other.css`, "p { color: rgb(9, 9, 9) }")],
            },
            "town/a": { pages: [captured(MARKET, MAY, "Market", "The market")] },
          };
          for (const [name, contents] of Object.entries(files))
            crawls[name] = await home.add(`${name}.wacz`, wacz(contents));
        },
      });
      const archived = () => archivedPage(room.tab, { framed });
      const viewer = () => room.tab.frames().find((frame) => frame.url().includes("/view?"));
      const textOf = (locator) => locator.innerText({ timeout: 1000 }).catch(() => "");
      const follow = (name) => archived().getByRole("link", { name, exact: true }).click();
      async function shows(words, url, host = "staff.localhost") {
        await expect.poll(() => textOf(archived().locator("body"))).toContain(words);
        await expect.poll(() => textOf(room.tab.locator("#address bdi"))).toBe(url);
        await expect.poll(() => decodeURIComponent(room.tab.url())).toContain(url);
        expect(new URL(viewer().url()).hostname).toBe(host);
      }
      async function openLetters(name) {
        await room.signIn(name);
        await room.visit(`/web/${TS}/${LETTERS}`);
        await shows("The letters", LETTERS);
      }

      itOnce.each(["curator", "reader"])(
        "styles a page from its collection's other file, for a %s",
        async (name) => {
          await openLetters(name);
          const paragraph = archived().locator("p");
          await expect.poll(() => paragraph.evaluate((p) => getComputedStyle(p).color)).toBe("rgb(1, 2, 3)");
        },
      );

      itOnce("opens nothing of another private collection to a curator's pass", async () => {
        await openLetters("curator");
        const ask = (path, body) =>
          viewer().evaluate(
            async ([path, body]) => {
              const reply = await fetch(path, body && { method: "POST", body: JSON.stringify(body) });
              return { status: reply.status, text: await reply.text() };
            },
            [path, body],
          );
        const outcomesFor = async ({ id: crawl }, url) => {
          const questions = [crawl, crawls["papers/a"].id].flatMap((crawl) => [
            { crawl, ts: TS, url },
            { crawl, ts: TS, url: `${url}absent`, like: `${url}*` },
          ]);
          const answers = JSON.parse((await ask("/lookup", questions)).text);
          const [capture] = await listCaptures(
            { ...room.carrel, scope: EVERYTHING },
            { crawl, keys: [urlKey(url)] },
          );
          return {
            found: answers.filter(({ capture }) => capture).length,
            record: (await ask(`/record/${capture.id}`)).status,
            banner: (await ask(`/banner?${new URLSearchParams({ crawl, ts: TS, url })}`)).status,
            named: JSON.stringify(answers).includes(url),
          };
        };
        expect(await outcomesFor(crawls["papers/b"], DIARY)).toEqual({
          found: 2,
          record: 200,
          banner: 200,
          named: true,
        });
        expect(await outcomesFor(crawls["vault/a"], DEEDS)).toEqual({
          found: 0,
          record: 404,
          banner: 404,
          named: false,
        });
      });

      it.each([
        ["another file of the collection", "diary", DIARY],
        ["another private collection", "deeds", DEEDS],
        ["a public collection", "market", MARKET, "localhost"],
      ])("follows a link into %s, and then reload, Back and Forward", async (_, name, url, host) => {
        await openLetters("curator");
        await follow(name);
        await shows(`The ${name}`, url, host);
        await room.tab.reload();
        await shows(`The ${name}`, url, host);
        await room.tab.evaluate(() => history.back());
        await shows("The letters", LETTERS);
        await room.tab.reload();
        await shows("The letters", LETTERS);
        await room.tab.evaluate(() => history.forward());
        await shows(`The ${name}`, url, host);
      });

      it("tells a reader that a page of a collection that is not theirs was not captured", async () => {
        await openLetters("reader");
        await follow("deeds");
        await expect.poll(() => room.tab.url()).toMatch(`${room.sites.portalUrl}/web/`);
        await expect.poll(() => textOf(room.tab.locator("h1"))).toBe("Not in this archive");
        await room.tab.evaluate(() => history.back());
        await shows("The letters", LETTERS);
      });

      it("gives a tab its own collection again on reload, after another tab has opened another", async () => {
        await openLetters("curator");
        const other = await room.tab.context().newPage();
        await other.goto(`${room.sites.portalUrl}/web/${TS}/${DEEDS}`);
        await expect
          .poll(() => textOf(archivedPage(other, { framed }).locator("body")))
          .toContain("The deeds");
        await room.tab.reload();
        await shows("The letters", LETTERS);
      });
    },
  );
}
