import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { Rules } from "../../shared/crawls/rules.ts";
import { filePath } from "../../shared/model/addresses.ts";
import { ENGINES } from "../support/engines.js";
import { testHome } from "../support/home.js";
import { describeWith } from "../support/needs.js";
import { wacz } from "../support/wacz.js";
import { appsOf, asking, captured, lookUp, questionAt, setCollection, textAt } from "./sites.js";

const TIME = "2024-05-01T10:00:00Z";
const SHARED_URL = "https://town.example/";

for (const engine of ENGINES) {
  describeWith(engine.needs, `access on ${engine.name}`, () => {
    let home;
    const crawls = {};
    // Rules of their own, so that a test need not wait for a change to be noticed.
    const freshRules = () => new Rules(home.carrel.catalog, home.carrel.index);
    const sites = (audience) => appsOf({ ...home.carrel, rules: freshRules() }, audience);
    const everyAddressOf = async (name) => {
      const { id } = crawls[name];
      const url = `https://${name}.example/`;
      const { portal, replay } = sites("staff");
      const { payload } = await lookUp(replay, await questionAt(portal, `/web/20240501100000/${url}`));
      const place = `crawl=${id}&ts=20240501100000&url=${url}`;
      return {
        portal: [
          `/collection/${name}`,
          `/crawl/${id}`,
          `/web/20240501100000/${url}`,
          `/web/20240501100000~${id}/${url}`,
          `/text/20240501100000/${url}`,
          `/web/*/${url}`,
          `/api/nearest?ts=2024&url=${url}&crawl=${id}`,
          `/banner?${place}`,
        ],
        replay: [
          `/view?${place}`,
          `/lookup?${place}`,
          `/banner?${place}`,
          `/record/${payload.id}`,
          filePath(crawls[name]),
        ],
      };
    };
    /** A lookup's question is written as a query. */
    const ask = (app, path) => {
      const [, query] = path.split("/lookup?");
      return query
        ? app.request("/lookup", asking(Object.fromEntries(new URLSearchParams(query))))
        : app.request(path);
    };
    const answers = async (apps, addresses) => {
      const asked = Object.entries(addresses).flatMap(([app, paths]) =>
        paths.map((path) => ask(apps[app], path)),
      );
      return Promise.all(
        (await Promise.all(asked)).map(async (reply) => ({
          status: reply.status,
          headers: Object.fromEntries(reply.headers),
          body: await reply.text(),
        })),
      );
    };

    beforeAll(async () => {
      home = await testHome({ engine });
      for (const name of ["open", "draft", "closed"]) {
        const pages = [`https://${name}.example/`, SHARED_URL].map((url) =>
          captured(url, TIME, `Title ${name}`, `<p>harbour marker${name}</p>`),
        );
        await home.drop(`${name}/crawl.wacz`, await wacz({ pages }));
        await setCollection(home.carrel, name, { title: `Curated ${name}`, downloads: true });
      }
      await home.settle();
      for (const crawl of await home.carrel.catalog.crawls()) crawls[crawl.collection] = crawl;
      await setCollection(home.carrel, "open", { access: "public" });
      await setCollection(home.carrel, "closed", { access: "private" });
    });
    afterAll(() => home.close());

    it.each([
      ["public", "open"],
      ["loopback", "draft"],
      ["staff", "closed"],
    ])(
      "gives the %s audience every address of the %s collection, uncached, and closed to other sites unless it is public JSON",
      async (audience, name) => {
        for (const { status, headers, body } of await answers(sites(audience), await everyAddressOf(name))) {
          expect([status, body.includes('"lack"')]).toEqual([200, false]);
          expect(headers["cache-control"]).toBe("private, no-store");
          if (audience !== "public" || !headers["content-type"].includes("json"))
            expect(headers).not.toHaveProperty("access-control-allow-origin");
        }
      },
    );

    it.each([
      ["public", "draft"],
      ["public", "closed"],
      ["loopback", "closed"],
    ])("answers the %s audience about the %s collection as if it had never been", async (audience, name) => {
      const addresses = await everyAddressOf(name);
      const hidden = await answers(sites(audience), addresses);
      const absent = (text) => text.replaceAll(name, "never").replaceAll(crawls[name].id, "0123456789ab");
      const never = { portal: addresses.portal.map(absent), replay: addresses.replay.map(absent) };
      // The viewer sends its visitor to the portal, and a lookup answers that there is no capture.
      expect(hidden.map(({ status }) => status)).toEqual([...Array(8).fill(404), 302, 200, 404, 404, 404]);
      expect(JSON.parse(absent(JSON.stringify(hidden)))).toEqual(await answers(sites(audience), never));
    });

    it("keeps hidden collections out of what the public can read", async () => {
      const { portal } = sites("public");
      const paths = ["/", "/search", "/search?q=harbour", "/api/search?q=harbour", `/web/*/${SHARED_URL}`];
      for (const path of paths) {
        const text = await textAt(portal, path);
        expect(text).toContain("open");
        expect(text).not.toMatch(new RegExp(`draft|closed|${crawls.draft.id}|${crawls.closed.id}`));
      }
      expect((await (await portal.request("/api/search?q=harbour")).json()).total).toBe(2);
      expect(await textAt(portal, "/")).toContain("<dt>Crawls</dt><dd>1</dd>");
    });

    it("does not put a hidden collection's title on a filter that names it", async () => {
      const { portal } = sites("public");
      expect(await textAt(portal, "/search?collection=open")).toContain("Curated open");
      expect(await textAt(portal, "/search?collection=closed&collection=draft")).not.toContain("Curated");
    });

    it("sends a link into a hidden crawl to a public capture of that URL", async () => {
      const reply = await sites("public").portal.request(
        `/web/20240501100000~${crawls.closed.id}/${SHARED_URL}`,
      );
      expect(reply.headers.get("location")).toBe(`/web/20240501100000~${crawls.open.id}/${SHARED_URL}`);
    });

    it("stops handing out a file that it has just served once the rules hide it", async () => {
      const holdings = { ...home.carrel, rules: freshRules() };
      const { replay } = appsOf(holdings, "public");
      const file = (await everyAddressOf("open")).replay.at(-1);
      expect((await replay.request(file)).status).toBe(200);
      await home.carrel.catalog.record(
        { kind: "hold-crawl", crawl: crawls.open.id, heldBy: "closed" },
        "test",
      );
      holdings.rules = freshRules();
      const { status } = await replay.request(file);
      await home.carrel.catalog.record({ kind: "release-crawl", crawl: crawls.open.id }, "test");
      expect(status).toBe(404);
    });

    it.each([
      ["rules", "catalog", ["curation"]],
      ["index", "index", ["match", "captures", "crawl", "crawls", "collections"]],
    ])("says that it is unavailable, and not why, when the %s cannot be read", async (_, part, methods) => {
      const addresses = await everyAddressOf("open");
      addresses.portal.push("/", "/search?q=harbour", "/api/search?q=harbour");
      const log = vi.spyOn(console, "error").mockImplementation(() => {});
      for (const method of methods) {
        vi.spyOn(home.carrel[part], method).mockImplementation(() => {
          throw new Error("s3://secret-bucket is down");
        });
      }
      const replies = await answers(sites("public"), addresses);
      const logged = log.mock.calls.length;
      vi.restoreAllMocks();
      expect(logged).toBe(replies.length);
      for (const { status, body, headers } of replies) {
        expect([status, headers["cache-control"]]).toEqual([503, "private, no-store"]);
        expect(body).not.toMatch(/secret-bucket|No pages match/);
      }
    });
  });
}
