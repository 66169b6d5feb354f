import { randomBytes } from "node:crypto";
import { expect, it } from "vitest";
import { addRestriction } from "../../shared/crawls/restrictions.ts";
import { filePath } from "../../shared/model/addresses.ts";
import { confirmDownload } from "../../shared/operations/curating.ts";
import { linksIn, setCollection, textAt } from "../portal/sites.js";
import { describeWith } from "../support/needs.js";
import { SET_UPS } from "../support/set-ups.js";
import { itInOneVariant } from "../support/soak.js";
import { wacz, warc } from "../support/wacz.js";
import { COOKIE, pageOf, SITE, town } from "./files.js";

const KEY = "town/a.wacz";
const clean = (word = "market") => wacz({ pages: [pageOf(word)] });
const loggedIn = (word = "members") => wacz({ pages: [pageOf(word)], records: [COOKIE] });

async function confirm({ carrel, crawl: crawlAt }, key) {
  const crawl = await crawlAt(key);
  const fields = { confirmedDownload: confirmDownload(crawl) };
  await carrel.catalog.record({ kind: "set-crawl", crawl: crawl.id, fields }, "a curator");
}

for (const { name, needs, open } of SET_UPS) {
  describeWith(needs, `a whole file, on ${name},`, () => {
    const itOnce = itInOneVariant(needs.length === 0);
    async function allowing() {
      const home = await town(open);
      await home.allow();
      return home;
    }
    const linksTo = async (home, key, audience) =>
      linksIn(await textAt(home.sites(audience).portal, `/crawl/${(await home.crawl(key)).id}`), /\/files\//);

    it("is for staff alone until a curator allows downloads", async () => {
      const home = await town(open);
      const bytes = await loggedIn();
      await setCollection(home.carrel, "papers", { access: "private", readers: "historians" });
      expect((await home.add(KEY, clean())).screening).toBeUndefined();
      await home.add("papers/b.wacz", bytes);
      expect([
        await home.status(KEY, "public"),
        await home.status(KEY, "loopback"),
        await home.status("papers/b.wacz", "public", ["historians"]),
        await home.status("papers/b.wacz", "public"),
      ]).toEqual([403, 403, 403, 404]);
      expect([await linksTo(home, KEY), await linksTo(home, KEY, "loopback")]).toEqual([[], []]);
      expect(await linksTo(home, KEY, "staff")).toHaveLength(1);
      expect(Buffer.from(await (await home.download("papers/b.wacz", "staff")).arrayBuffer())).toEqual(bytes);
    });

    it("is offered once it has been read, and no longer when downloads are stopped", async () => {
      const home = await town(open);
      const bytes = await clean();
      await home.add(KEY, bytes);
      await home.allow();
      expect([await home.offer(KEY), await home.status(KEY)]).toEqual(["unread", 403]);
      await home.settle();
      expect(Buffer.from(await (await home.download(KEY)).arrayBuffer())).toEqual(bytes);
      expect(await linksTo(home, KEY)).toHaveLength(1);
      await setCollection(home.carrel, "town", { downloads: false });
      expect([await home.status(KEY), await linksTo(home, KEY)]).toEqual([403, []]);
    });

    itOnce("goes to a private collection's readers and to nobody else", async () => {
      const home = await allowing();
      await setCollection(home.carrel, "town", { access: "private", readers: "historians" });
      await home.add(KEY, clean());
      expect([
        await home.status(KEY, "public", ["historians"]),
        await home.status(KEY, "public", ["others"]),
        await home.status(KEY, "loopback"),
      ]).toEqual([200, 404, 404]);
    });

    it("is read when it arrives later, and again when it is replaced, and is not given out meanwhile", async () => {
      const home = await allowing();
      const first = await home.add(KEY, clean());
      expect(await home.status(KEY)).toBe(200);
      await home.drop(KEY, loggedIn());
      await home.step();
      while (home.jobs.length > 0) {
        expect([403, 410]).toContain(await home.status(KEY));
        await home.step();
      }
      expect([await home.offer(KEY), await home.status(KEY)]).toEqual(["held back", 403]);
      expect((await home.sites().replay.request(filePath(first))).status).toBe(410);
    });

    itOnce("is held back until a curator confirms it", async () => {
      const home = await allowing();
      await home.add(KEY, loggedIn());
      expect([await home.status(KEY), await home.status(KEY, "staff")]).toEqual([403, 200]);
      await confirm(home, KEY);
      expect(await home.status(KEY)).toBe(200);
      await home.add(KEY, loggedIn("other"));
      expect([await home.offer(KEY), await home.status(KEY)]).toEqual(["held back", 403]);
    });

    it("loses its confirmation to new bytes of the same size, with the same start and end", async () => {
      const home = await allowing();
      const key = "town/a.warc";
      const padding = (n) => ({ url: SITE + n, mime: "video/mp4", body: randomBytes(100_000) });
      const { bytes } = warc([padding(1), COOKIE, padding(2)], { gzip: false });
      const before = await home.add(key, bytes);
      await confirm(home, key);
      expect(await home.status(key)).toBe(200);
      bytes.write("session=2", bytes.indexOf("session=1"));
      expect((await home.add(key, bytes)).fingerprint).toBe(before.fingerprint);
      expect([await home.offer(key), await home.status(key)]).toEqual(["held back", 403]);
    });

    itOnce("follows the collection that it is refiled to, and keeps its confirmation", async () => {
      const home = await allowing();
      await setCollection(home.carrel, "maps", { access: "public" });
      await home.add("maps/a.wacz", clean());
      await home.add(KEY, loggedIn());
      await confirm(home, KEY);
      const statusIn = async (key, collection) => {
        await home.refile(key, collection);
        await home.settle();
        return home.status(key);
      };
      expect(await statusIn("maps/a.wacz", "town")).toBe(200);
      expect([await statusIn(KEY, "maps"), await statusIn(KEY, "town")]).toEqual([403, 200]);
    });

    it("keeps what was found through a reindex, and is not read again", async () => {
      const home = await allowing();
      const keys = [KEY, "town/b.wacz"];
      const before = [await home.add(keys[0], clean()), await home.add(keys[1], loggedIn())];
      const kinds = new Set();
      home.jobs.push({ kind: "reindex" });
      for (; home.jobs.length > 0; await home.step()) kinds.add(home.jobs[0].kind);
      expect([kinds.has("rebuild"), kinds.has("screen")]).toEqual([true, false]);
      for (const [i, key] of keys.entries())
        expect((await home.crawl(key)).screening).toEqual(before[i].screening);
      expect([await home.status(keys[0]), await home.status(keys[1])]).toEqual([200, 403]);
    });

    itOnce("is read by the sweep if its job was lost, and only once", async () => {
      const home = await town(open);
      await home.add(KEY, clean());
      await home.allow();
      home.jobs.splice(0, 1, { kind: "sweep" });
      await home.settle();
      expect(await home.status(KEY)).toBe(200);
      home.jobs.push({ kind: "sweep" });
      await home.step();
      expect(home.jobs.filter(({ kind }) => kind === "screen")).toEqual([]);
    });

    it("is never given out while one of its pages is withdrawn, even if it was confirmed", async () => {
      const home = await allowing();
      await home.add(KEY, wacz({ pages: [pageOf("market"), pageOf("libel")], records: [COOKIE] }));
      await home.add("town/b.wacz", clean("weather"));
      await confirm(home, KEY);
      await addRestriction(home.carrel, { url: `${SITE}libel`, reason: "Asked for" }, "test");
      await home.settle();
      expect([await home.status(KEY), await home.status(KEY, "loopback")]).toEqual([403, 403]);
      expect(await linksTo(home, KEY)).toEqual([]);
      expect([await home.status(KEY, "staff"), await home.status("town/b.wacz")]).toEqual([200, 200]);
    });

    itOnce("is not said to hold credentials by any page or reply that a reader gets", async () => {
      const home = await allowing();
      await setCollection(home.carrel, "maps", { access: "public" });
      const setting = { ...pageOf("members"), headers: { "Set-Cookie": "session=1" } };
      const { id, receipt } = await home.add(KEY, wacz({ pages: [setting], records: [COOKIE] }));
      expect([receipt.records.withCredentials, await home.offer(KEY)]).toEqual([1, "held back"]);
      await home.add("maps/a.wacz", clean());
      const { portal } = home.sites();
      for (const path of [
        "/",
        "/collection/town",
        `/crawl/${id}`,
        `/web/20240301100000/${SITE}members`,
        "/search?q=members",
        "/api/collections/town",
        "/api/crawls",
        `/api/crawls/${id}`,
        "/api/search?q=members",
      ]) {
        const reply = await portal.request(path);
        expect([path, reply.status]).toEqual([path, 200]);
        expect(await reply.text(), path).not.toMatch(/credential|cookie|screening|held back/i);
      }
      const refusal = async (key) => (await home.download(key)).text();
      expect(await refusal(KEY)).toBe(await refusal("maps/a.wacz"));
    });
  });
}
