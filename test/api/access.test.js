import { expect, it, onTestFinished } from "vitest";
import { noteLost } from "../../shared/crawls/completeness.ts";
import { captured, setCollection, URLS } from "../portal/sites.js";
import { wacz } from "../support/wacz.js";
import { onEngines } from "./archive.js";

const SHARED = "https://town.example/";
const ELSEWHERE = { Origin: "https://elsewhere.example" };
const LISTS = [
  "/cdx?url=*.example",
  `/timemap/link/${SHARED}`,
  `/timemap/json/${SHARED}`,
  `/timegate/${SHARED}`,
  `/web/2030id_/${SHARED}`,
  `${URLS.replayUrl}/web/2030id_/${SHARED}`,
  ...["search?q=harbour", "collections", "crawls", "captures?url=*.example"].map((path) => `/api/${path}`),
  `/api/nearest?ts=2030&url=${SHARED}`,
];

async function add(home, collection, name, year) {
  const pages = [`https://${name}.example/`, SHARED].map((url) =>
    captured(url, `${year}-05-01T10:00:00Z`, name, `harbour ${name}`),
  );
  return home.add(`${collection}/${name}.wacz`, wacz({ pages }));
}

onEngines(
  "access to the protocols",
  async (home) => {
    await add(home, "open", "open", 2020);
    await setCollection(home.carrel, "open", { access: "public" });
  },
  (archive) => {
    const answers = (paths, init) =>
      Promise.all(
        paths.map(async (path) => {
          const reply = await archive.get(path, init);
          return {
            status: reply.status,
            headers: Object.fromEntries(reply.headers),
            body: await reply.text(),
          };
        }),
      );
    const addressesOf = (name, { id, collection }, page) => [
      `/cdx?url=${name}.example`,
      ...["/timemap/link", "/timemap/json", "/timegate", `/web/2024~${id}id_`].map(
        (path) => `${path}/https://${name}.example/`,
      ),
      `${URLS.replayUrl}/web/2024~${id}id_/https://${name}.example/`,
      `/api/nearest?ts=2024&url=${name}.example&crawl=${id}`,
      `/api/captures?url=${SHARED}&crawl=${id}`,
      `/api/crawls/${id}`,
      `/api/pages/${page}`,
      ...(collection === name ? [`/api/collections/${name}`, `/api/crawls?collection=${name}`] : []),
    ];

    it.each([
      ["draft", "draft", 2021, () => {}],
      ["closed", "closed", 2022, ({ carrel }) => setCollection(carrel, "closed", { access: "private" })],
      [
        "held",
        "open",
        2023,
        ({ carrel }, { id }) =>
          carrel.catalog.record({ kind: "hold-crawl", crawl: id, heldBy: "closed" }, "test"),
      ],
    ])("answers the public as if a %s crawl had never come", async (name, collection, year, hide) => {
      const { home } = archive;
      const lists = [...LISTS, "/cdx?url=*.example&showNumPages=true"];
      const before = await answers([...lists, "/sitemap.xml"], { audience: "public" });
      const crawl = await add(home, collection, name, year);
      await hide(home, crawl);
      expect(await answers([...lists, "/sitemap.xml"], { audience: "public" })).toEqual(before);
      expect(await archive.text("/sitemap.xml")).toBe(before.at(-1).body);

      const own = addressesOf(name, crawl, (await home.search(name)).results[0].id);
      for (const { status } of await answers(own, { audience: "staff" })) expect(status).toBeLessThan(400);
      const never = await answers(
        addressesOf("never", { id: "0123", collection: collection === name ? "never" : collection }, "0123"),
        { audience: "public" },
      );
      expect(await answers(own, { audience: "public" })).toEqual(never);

      // Another site's script gets from a loopback portal just what the public would.
      expect(await answers(own, { headers: ELSEWHERE })).toEqual(never);
      expect(await answers(lists, { headers: ELSEWHERE })).toEqual(before.slice(0, -1));
    });

    it("gives no short list and no 404 while the index lacks crawls", async () => {
      const { carrel } = archive.home;
      await noteLost(carrel, ["0123"]);
      onTestFinished(() => noteLost(carrel, []));
      const lists = ["/cdx?url=*.example&page=1", `/timemap/link/${SHARED}`, "/api/captures?url=*.example"];
      const holdings = ["collections", "collections/open", "crawls"].map((path) => `/api/${path}`);
      const files = ["/export?q=harbour", "/export.csv?q=harbour", "/fixity.xml?collection=open"];
      const absent = [
        ...["timegate", "web/2024id_", "web/2024", "web/*"].map((form) => `/${form}/https://lost.example/`),
        ...["/crawl/0123", "/api/crawls/0123", "/api/pages/0123", "/api/nearest?ts=2024&url=lost.example"],
      ];
      for (const path of [...lists, ...holdings, ...files, ...absent])
        expect((await archive.get(path)).status, path).toBe(503);
      expect((await archive.get(`/timegate/${SHARED}`)).status).toBe(302);
      for (const path of ["/", "/search?q=harbour", "/collection/open", `/web/*/${SHARED}`])
        expect(await (await archive.get(path)).text(), path).toContain("results are incomplete");
    });

    it("answers a preflight for what scripts may read, and for nothing else", async () => {
      const asking = {
        "Access-Control-Request-Method": "GET",
        "Access-Control-Request-Headers": "accept-datetime",
      };
      const init = { method: "OPTIONS", headers: { ...ELSEWHERE, ...asking } };
      for (const path of LISTS) {
        const { status, headers } = await archive.get(path, init);
        const allowed = ["origin", "headers", "credentials"].map((name) =>
          headers.get(`access-control-allow-${name}`),
        );
        expect([status, ...allowed], path).toEqual([204, "*", "*", null]);
      }
      for (const path of ["/search", `/web/2021/${SHARED}`, `${URLS.replayUrl}/files/a/b.wacz`])
        expect((await archive.get(path, init)).status, path).toBe(405);
    });

    it("sends CORS headers with public answers, and with no others", async () => {
      const allowed = async (init) =>
        new Set((await answers(LISTS, init)).map(({ headers }) => headers["access-control-allow-origin"]));
      expect(await allowed({ audience: "public" })).toEqual(new Set(["*"]));
      expect(await allowed({ headers: { Origin: "null" } })).toEqual(new Set(["*"]));
      expect(await allowed({})).toEqual(new Set([undefined]));
      expect(await allowed({ headers: { Origin: URLS.portalUrl } })).toEqual(new Set([undefined]));
      expect(await archive.text(LISTS[0])).toContain("draft.example");
      const page = await archive.get(`/web/20210501100000/${SHARED}`, { headers: ELSEWHERE });
      expect([page.status, page.headers.get("access-control-allow-origin")]).toEqual([200, null]);
    });
  },
);
