import { afterAll, beforeAll, expect, it } from "vitest";
import { thumbnailOf } from "../../shared/thumbnails/picture.ts";
import { corpusFile } from "../support/corpus.js";
import { testHome } from "../support/home.js";
import { describeWith } from "../support/needs.js";
import { TS, wacz } from "../support/wacz.js";
import { colourOf, picture } from "./pictures.js";
import { appsOf, setCollection } from "./sites.js";

const PAGE = "https://town.example/";
const page = { url: PAGE, html: '<title>Town</title><meta property="og:image" content="card.png"><p>Words' };
const preview = async (body) => ({ url: `${PAGE}card.png`, mime: "image/png", body: await body });
let home;

async function shown(query, audience = "loopback") {
  const reply = await appsOf(home.carrel, audience).portal.request(`/thumbnail?${query}`);
  return reply.ok ? colourOf(await reply.arrayBuffer()) : "none";
}

beforeAll(async () => {
  home = await testHome();
});
afterAll(() => home.close());

it("prefers the crawler's screenshot to the preview image, and records which capture it shows", async () => {
  const url = `urn:thumbnail:${PAGE}`;
  const shot = { url, type: "resource", mime: "image/jpeg", body: await picture("red", "image/jpeg") };
  const crawl = await home.add(
    "shots/a.wacz",
    wacz({ pages: [page], records: [shot, await preview(picture("blue"))] }),
  );
  expect(crawl.thumbnail).toEqual({
    from: "screenshot",
    url,
    page: PAGE,
    timestamp: new Date(TS).toISOString(),
  });
  expect([await shown(`crawl=${crawl.id}`), await shown("collection=shots")]).toEqual(["red", "red"]);
});

it("uses the preview image, and makes it again when derived/ loses it", async () => {
  const { id } = await home.add(
    "cards/a.wacz",
    wacz({ pages: [page], records: [await preview(picture("blue"))] }),
  );
  await home.carrel.derived.deleteAll("thumbnails/");
  expect(await shown(`crawl=${id}`)).toBe("none");
  home.jobs.push({ kind: "sweep" });
  await home.settle();
  expect(await shown(`crawl=${id}`)).toBe("blue");
});

it.each([
  ["svg", async () => '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'],
  ["cut", async () => (await picture("red")).subarray(0, 60)],
])("makes none of a %s file that is labelled PNG", async (name, body) => {
  const crawl = await home.add(`${name}/a.wacz`, wacz({ pages: [page], records: [await preview(body())] }));
  expect([crawl.status, crawl.thumbnail, await shown(`crawl=${crawl.id}`)]).toEqual([
    "indexed",
    undefined,
    "none",
  ]);
});

it("refuses an image of too many pixels before decoding it", async () => {
  const bytes = await picture("red");
  bytes.writeUInt32BE(1_000_000, 16);
  await expect(thumbnailOf(bytes)).rejects.toThrow("over 25 megapixels");
});

it("shows nothing of an unpublished collection or a held crawl, even one that is pinned", async () => {
  const { id } = await home.add(
    "held/a.wacz",
    wacz({ pages: [page], records: [await preview(picture("green"))] }),
  );
  await setCollection(home.carrel, "held", { access: "public", thumbnail: { crawl: id } });
  await home.carrel.catalog.record({ kind: "hold-crawl", crawl: id, heldBy: "vault" }, "test");
  await expect.poll(() => shown(`crawl=${id}`), { timeout: 10_000 }).toBe("none");
  expect([await shown("collection=held", "public"), await shown("collection=shots", "public")]).toEqual([
    "none",
    "none",
  ]);
});

describeWith(["corpus"], "thumbnails of real archives", () => {
  it.each([
    ["browsertrix-2023-pdf-signed.wacz", /^urn:thumbnail:/],
    ["scoop-2023-unsigned.wacz", /^file:\/\/\/screenshot/],
  ])("makes one of %s", async (name, url) => {
    expect((await home.add(`corpus/${name}`, corpusFile(name))).thumbnail?.url).toMatch(url);
  });
});
