import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { keysIn } from "../importers/syncing.js";
import { testHome } from "../support/home.js";
import { describeWith } from "../support/needs.js";
import { SET_UPS } from "../support/set-ups.js";
import { itInOneVariant, SOAK } from "../support/soak.js";
import { wacz, warc, zip } from "../support/wacz.js";
import { COOKIE, pageOf, SITE, town } from "./files.js";

const pages = (count) => Array.from({ length: count }, (_, n) => pageOf(`page${n}`));
const found = (records, withCredentials, unreadable = 0) => ({ records, withCredentials, unreadable });
const posted = (mime, body) => ({ type: "request", method: "POST", url: `${SITE}login`, mime, body });
const storage = JSON.stringify({ local: [["token", "secret"]] });
const started = (line) => ({ type: "warcinfo", block: Buffer.from(`wget-arguments: ${line}\r\n`) });
const WGET_LOG = "metadata://gnu.org/software/wget/warc/wget.log";
const FORM = "application/x-www-form-urlencoded";

async function screened(open, key, bytes, milliseconds) {
  const home = await town(open);
  expect(await home.add(key, bytes)).toMatchObject({ status: "indexed" });
  await home.allow();
  const turns = await home.settle(milliseconds);
  expect(await keysIn(home.carrel.derived, "work/")).toEqual([]);
  return { turns, screening: (await home.crawl(key)).screening, offer: await home.offer(key) };
}

describe("reading a file for credentials", () => {
  it.each([
    ["a cookie that was sent", COOKIE],
    ["a cookie that was set", { ...pageOf("in"), headers: { "Set-Cookie": "session=1" } }],
    ["a cookie copied to a response", { ...pageOf("in"), headers: { "x-wabac-preset-cookie": "session=1" } }],
    ["saved local storage", { ...pageOf("in"), warc: { "WARC-JSON-Metadata": JSON.stringify({ storage }) } }],
    ["a password in wget's command line", started('"--user=ann" "--password=secret"')],
    ["a cookie in wget's command line", started('"--header" "Cookie: sid=1"')],
    ["a login in wget's command line", started('"-r" "https://ann:secret@town.example/"')],
    [
      "a cookie in wget's log",
      { type: "resource", url: WGET_LOG, mime: "text/plain", body: "Cookie: sid=1" },
    ],
    ["an Authorization header", { ...COOKIE, headers: { Authorization: "Basic YTpi" } }],
    ["a password before the host", { url: "https://ann:secret@town.example/" }],
    ["a password in the query", { url: `${SITE}login?user=ann&password=secret` }],
    ["an access token in the query", { url: `${SITE}feed?access_token=secret` }],
    ["a posted password", posted(FORM, "user=ann&password=secret")],
    ["a password after a long hidden field", posted(FORM, `__VIEWSTATE=${"A".repeat(50_000)}&pwd=secret`)],
    ["a password in JSON", posted("application/json", '{"user":{"password":"secret"}}')],
    ["a password in a form that is called text", posted("text/plain", "user=ann&password=secret")],
    [
      "a password in a multipart form",
      posted(
        "multipart/form-data; boundary=cut",
        '--cut\r\nContent-Disposition: form-data; name="password"\r\n\r\nsecret\r\n--cut--\r\n',
      ),
    ],
  ])("finds %s", async (_, record) => {
    const bytes = wacz({ pages: pages(1), records: [record] });
    expect(await screened(testHome, "town/a.wacz", bytes)).toMatchObject({
      screening: found(2, 1),
      offer: "held back",
    });
  });

  it("finds none in a search, an empty login form, broken JSON or a page about cookies", async () => {
    const records = [
      posted(FORM, "q=password&passenger=1"),
      posted(FORM, "user=&password="),
      started('"--load-cookies" "jar" "https://town.example"\r\nhttp-header-from: ann@town.example'),
      posted("application/json", "{"),
      posted("multipart/form-data", "no boundary"),
      { url: `${SITE}help?topic=password`, html: "Cookie: session=1\r\n\r\npassword=secret" },
    ];
    expect(await screened(testHome, "town/a.wacz", wacz({ records }))).toMatchObject({
      screening: found(6, 0),
      offer: "offered",
    });
  });

  it("holds back a WACZ that is cut short, or has an inner one that cannot be opened", async () => {
    const whole = await wacz({ pages: pages(3) });
    const nested = zip({ "a.wacz": whole, "b.wacz": "no ZIP" });
    for (const bytes of [whole.subarray(0, -40), nested])
      expect(await screened(testHome, "town/a.wacz", bytes)).toMatchObject({
        screening: found(3, 0, 1),
        offer: "held back",
      });
  });
});

const RECORDS = [...pages(8), COOKIE, pageOf("last")];
const inner = () => wacz({ records: RECORDS });
const LAYOUTS = [
  ["a WACZ", "a.wacz", inner, found(10, 1)],
  ["a plain WARC", "a.warc", () => warc(RECORDS, { gzip: false }).bytes, found(10, 1)],
  ["a WARC gzipped whole", "a.warc.gz", () => gzipSync(warc(RECORDS, { gzip: false }).bytes), found(10, 1)],
  ["a deflated member", "a.wacz", () => wacz({ records: RECORDS }, { deflate: /warc/ }), found(10, 1)],
  [
    "nested WACZs, one of them deflated",
    "a.wacz",
    async () => zip({ "a.wacz": await inner(), "b.wacz": await inner() }, { deflate: /^b/ }),
    found(20, 2),
  ],
  [
    "a WARC that the index leaves out",
    "a.wacz",
    () => wacz({ pages: pages(2), members: { "archive/more.warc.gz": warc(RECORDS).bytes } }),
    found(12, 1),
  ],
  [
    "a WARC whose only cookie is in a damaged stretch",
    "a.warc.gz",
    () => {
      const { bytes, offsets } = warc(RECORDS);
      return bytes.fill(0xff, offsets[8] + 20, offsets[8] + 60);
    },
    found(9, 0, 1),
  ],
];

for (const { name, needs, open } of SET_UPS) {
  describeWith(needs, `reading every record, on ${name},`, () => {
    const itOnce = itInOneVariant(needs.length === 0);
    it("finds one cookie far into a large WARC", async () => {
      const film = { url: `${SITE}film`, mime: "video/mp4", body: randomBytes(20 << 20) };
      const requests = pages(3000).map(({ url }) => ({ type: "request", url }));
      const { bytes } = warc([pageOf("first"), film, ...requests, COOKIE, pageOf("last")]);
      expect(await screened(open, "town/a.warc.gz", bytes)).toMatchObject({
        screening: found(3004, 1),
        offer: "held back",
      });
    });

    // A layout is read alike from any store, so the bucket gets only the most involved one.
    const layouts = needs.length === 0 || SOAK ? LAYOUTS : LAYOUTS.filter(([what]) => /nested/.test(what));
    it.each(layouts)("counts the same in one turn as in many, in %s", async (_, file, make, screening) => {
      const bytes = await make();
      const expected = { screening, offer: "held back" };
      expect(await screened(open, `town/${file}`, bytes)).toEqual({ ...expected, turns: 1 });
      const { turns, ...slowly } = await screened(open, `town/${file}`, bytes, 0);
      expect(slowly).toEqual(expected);
      expect(turns).toBeGreaterThan(screening.records);
    });

    itOnce("starts again if the file is replaced between two turns", async () => {
      const home = await town(open);
      await home.add("town/a.wacz", wacz({ pages: pages(10) }));
      await home.allow();
      for (let turn = 0; turn < 6; turn++) await home.step(0);
      const { screening } = await home.add("town/a.wacz", wacz({ records: [COOKIE, ...pages(7)] }));
      expect(screening).toEqual(found(8, 1));
    });
  });
}
