import { beforeAll, expect, it } from "vitest";
import { STREAMED_BYTES } from "../../shared/model/replay-protocol.ts";
import { readingRoom } from "../browser/reading-room.js";
import { captured } from "../portal/sites.js";
import { describeWith } from "../support/needs.js";
import { SET_UPS } from "../support/set-ups.js";
import { itInOneVariant } from "../support/soak.js";
import { TS, warc } from "../support/wacz.js";

const SITE = "https://shop.example";
const after = (seconds) => new Date(Date.parse(TS) + 1000 * seconds).toISOString();
const text = (path, body, more) => ({
  url: new URL(path, SITE).href,
  ts: after(1),
  mime: "text/plain",
  body,
  ...more,
});

/** A response, and the request that it answered. */
function exchange(path, sent, body, { type = "application/x-www-form-urlencoded", ...more } = {}) {
  const response = text(path, body, more);
  return [response, { ...response, type: "request", method: "POST", mime: type, body: sent, headers: {} }];
}

/** Sound in which each second's samples are that second's number. */
function wave(seconds) {
  const rate = 96_000;
  const head = Buffer.from("RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0........\x01\0\x08\0data....", "latin1");
  for (const [at, value] of [
    [4, 36 + rate * seconds],
    [24, rate],
    [28, rate],
    [40, rate * seconds],
  ])
    head.writeUInt32LE(value, at);
  return Buffer.concat([head, ...Array.from({ length: seconds }, (_, second) => Buffer.alloc(rate, second))]);
}

const HOME = `front <form method="post" action="/order"><input name="item" value="a [b]"><button>Order</button></form>
  <form method="post" action="/login"><input name="password" value="guess"><button>Enter</button></form>
  <a href="/item?id=5">five</a> <a href="/item?id=6&utm_source=news">six</a> <a href="/members">members</a>`;
const html = (path, words, more) => ({ ...captured(SITE + path, after(1), words, words), ...more });
const RECORDS = [
  captured(`${SITE}/`, TS, "Shop", HOME),
  ...exchange("/api", '{"page":1}', "first page", { type: "application/json" }),
  ...exchange("/api", '{"page":2}', "second page", { type: "application/json" }),
  ...exchange("/find", "q=boats&nonce=1111", "boats"),
  ...exchange("/find", "q=trains&nonce=2222", "trains"),
  ...exchange("/poll", "a=1", "of the page before", { ts: after(-1) }),
  ...[2, 3, 4].flatMap((second) => exchange("/poll", "a=1", `poll ${second}`, { ts: after(second) })),
  ...exchange("/order", "item=a+%5Bb%5D", "<title>Order</title>ordered", { mime: "text/html" }),
  ...exchange("/login", "password=hunter2", "", { status: 303, headers: { Location: "/item?id=6" } }),
  text("/data?kind=a&_=1700000000", "kind a"),
  text("/data?kind=b&_=1700000000", "kind b"),
  text("/lib.js?v=3", "versioned"),
  text("https://r1---sn-a.googlevideo.com/videoplayback?id=7&itag=18", "video seven"),
  text("https://r1---sn-a.googlevideo.com/videoplayback?id=8&itag=18", "video eight"),
  ...Array.from({ length: 300 }, (_, i) =>
    text(`/many?n=${1000 + i}&_=1`, `number ${1000 + i}`, { ts: after(3600) }),
  ),
  text("/old/sheet", "", { status: 301, headers: { Location: "/new/sheet" } }),
  text("/new/sheet", "moved"),
  html("/item?id=6", "itemsix"),
  html("/members", "", { status: 302, headers: { Location: "/gate" } }),
  html("/gate", "", { status: 302, headers: { Location: "/members" } }),
  html("/members", "insideword"),
];

for (const { name, needs, open } of SET_UPS) {
  describeWith(["chromium", ...needs], `a page's requests on ${name}`, () => {
    const itOnce = itInOneVariant(needs.length === 0);
    const room = readingRoom({ open });
    const { shows } = room;
    const openShop = () => room.visit(`/web/20240301100000/${SITE}/`).then(() => shows("front"));
    /** Runs in the archived page, through wombat as the page's own scripts do. */
    const fetched = (url, init) =>
      room
        .archived()
        .locator("body")
        .evaluate((_, [url, init]) => fetch(url, init).then((reply) => reply.text()), [url, init]);
    const posted = (url, body, type = "application/x-www-form-urlencoded") =>
      fetched(url, { method: "POST", body, headers: { "Content-Type": type } });
    beforeAll(() => room.home.add("shop/shop.warc.gz", warc(RECORDS).bytes));

    it("answers a POST by its body, or by the most like it", async () => {
      await openShop();
      expect(await posted("/api", '{"page":2}', "application/json")).toBe("second page");
      expect(await posted("/api", '{"page":1}', "application/json")).toBe("first page");
      expect(await posted("/find", "q=trains&nonce=1112")).toBe("trains");
    });

    itOnce("answers a repeated request as the crawler was answered, and starts again on reload", async () => {
      for (const _ of [1, 2]) {
        await openShop();
        const answers = [];
        for (let i = 0; i < 4; i++) answers.push(await posted("/poll", "a=1"));
        expect(answers).toEqual(["poll 2", "poll 3", "poll 4", "poll 4"]);
      }
    });

    it("matches fuzzily: past a cache buster, a version, a video network's host, and among many", async () => {
      await openShop();
      expect(await fetched("/data?kind=b&_=1800000000")).toBe("kind b");
      expect(await fetched("/lib.js?v=4")).toBe("versioned");
      expect(await fetched("/lib.js")).toBe("versioned");
      expect(await fetched("https://r9---sn-z.googlevideo.com/videoplayback?id=8&itag=18")).toBe(
        "video eight",
      );
      expect(await fetched("/many?n=1290&_=1")).toBe("number 1290");
      expect(await fetched("/many?n=1280&_=2")).toBe("number 1280");
      expect(await fetched("/old/sheet")).toBe("moved");
    });

    itOnce("takes a link past its tracking parameters, but never to another item's page", async () => {
      await openShop();
      await room.follow("six");
      await shows("itemsix");
      await expect.poll(() => room.tab.url()).toMatch(/\/item\?id=6$/);
      await openShop();
      await room.follow("five");
      await room.tab.getByRole("heading", { name: "Not in this archive" }).waitFor();
    });

    itOnce("submits forms, to an address that can be reloaded", async () => {
      await openShop();
      await room.archived().getByText("Order").click();
      await shows("ordered");
      await room.bannerSays(`${SITE}/order`);
      await room.tab.reload();
      await shows("ordered");
      await openShop();
      await room.archived().getByText("Enter").click();
      await shows("itemsix");
      expect(await (await fetch(`${room.sites.portalUrl}/cdx?url=shop.example/login*`)).text()).not.toContain(
        "hunter2",
      );
    });

    itOnce("follows a page that sends its visitor to a gate and back", async () => {
      await openShop();
      await room.follow("members");
      await shows("insideword");
    });

    it.each([
      ["gzipped", true],
      ["plain", false],
    ])("streams a long recording from a %s WARC, and seeks in it", async (kind, gzip) => {
      const sound = wave(200);
      expect(sound.length).toBeGreaterThan(STREAMED_BYTES);
      const url = `https://${kind}.example/`;
      const specs = [
        captured(url, TS, "Talk", 'talk <video src="talk.wav" muted></video>'),
        text(`${url}talk.wav`, sound, { mime: "audio/wav" }),
      ];
      await room.home.add(`talks/${kind}.warc`, warc(specs, { gzip }).bytes);
      await room.visit(`/web/20240301100000/${url}`);
      const video = room.archived().locator("video");
      await expect.poll(() => video.evaluate((one) => one.duration)).toBe(200);
      await video.evaluate((one) => Object.assign(one, { currentTime: 190 }).play());
      await expect.poll(() => video.evaluate((one) => one.currentTime)).toBeGreaterThan(190.1);
      const start = 44 + 96_000 * 120 - 2;
      expect(await fetched("talk.wav", { headers: { Range: `bytes=${start}-${start + 3}` } })).toBe("wwxx");
    });
  });
}
