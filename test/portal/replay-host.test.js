import { randomBytes } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { Readable } from "node:stream";
import { afterAll, beforeAll, expect, it } from "vitest";
import { S3Store } from "../../shared/storage/s3-store.ts";
import { testBucket } from "../support/buckets.js";
import { testHome } from "../support/home.js";
import { describeWith } from "../support/needs.js";
import { wacz } from "../support/wacz.js";
import { appsOf, captured, linksIn, replayPathsOf, textAt, URLS } from "./sites.js";

const TIME = "2024-05-01T10:00:00Z";
const KEY = "town/Ελλάδα's 100%.wacz";
let home, apps, bytes, crawl, paths;
const pathsOf = (url) => replayPathsOf(apps, `/web/20240501100000/${url}`);
const ranged = (Range) => apps.replay.request(paths.file, { headers: { Range } });
const bytesOf = async (reply) => Buffer.from(await reply.arrayBuffer());

beforeAll(async () => {
  home = await testHome();
  const film = { url: "https://town.example/film", mime: "video/mp4", body: randomBytes(3_000_000) };
  bytes = await wacz({ pages: [captured("https://town.example/", TIME, "Town")], records: [film] });
  crawl = await home.add(KEY, bytes);
  apps = appsOf(home.carrel, "loopback");
  paths = await pathsOf("https://town.example/");
});
afterAll(() => home.close());

it("sends a manifest with its length and the file's own name", async () => {
  const reply = await apps.replay.request(paths.manifest);
  const body = await bytesOf(reply);
  expect(reply.headers.get("content-length")).toBe(String(body.length));
  expect(JSON.parse(body).resources).toMatchObject([
    { name: "Ελλάδα's 100%.wacz", path: `${URLS.replayUrl}/files/${crawl.id}/${crawl.revision}.wacz` },
  ]);
});

it("says which file holds a URL, page or not", async () => {
  const holders = async (url) =>
    (await (await apps.replay.request(`${paths.pages}?url=${url}`)).json()).items;
  expect(await holders("https://town.example/film")).toMatchObject([{ filename: "Ελλάδα's 100%.wacz" }]);
  expect(await holders("https://town.example/fil")).toEqual([]);
});

it("serves the whole file as a download under its own name", async () => {
  const reply = await apps.replay.request(paths.file);
  expect((await bytesOf(reply)).equals(bytes)).toBe(true);
  expect(decodeURIComponent(reply.headers.get("content-disposition"))).toBe(
    "attachment; filename*=UTF-8''Ελλάδα's 100%.wacz",
  );
  const head = await apps.replay.request(paths.file, { method: "HEAD" });
  expect(head.headers.get("content-length")).toBe(String(bytes.length));
});

it.each([
  ["0-0", 0, 1],
  ["100-2500000", 100, 2_500_001],
  ["2000000-", 2_000_000, undefined],
  ["-65558", -65_558, undefined],
  ["-99999999", 0, undefined],
  ["5-99999999", 5, undefined],
])("serves the range %s", async (range, start, end) => {
  const reply = await ranged(`bytes=${range}`);
  const wanted = bytes.subarray(start, end);
  const from = start < 0 ? bytes.length + start : start;
  expect(reply.status).toBe(206);
  expect(reply.headers.get("content-range")).toBe(
    `bytes ${from}-${from + wanted.length - 1}/${bytes.length}`,
  );
  expect((await bytesOf(reply)).equals(wanted)).toBe(true);
});

it("refuses a range past the end", async () => {
  expect((await ranged("bytes=99999999-")).status).toBe(416);
});

it("answers 410 for a replaced file, before and after it is indexed again", async () => {
  const version = (title) => wacz({ pages: [captured("https://changing.example/", TIME, title)] });
  await home.add("town/changing.wacz", version("Old"));
  const old = await pathsOf("https://changing.example/");
  await writeFile(home.pathOf("town/changing.wacz"), await version("Newer"));
  expect((await apps.replay.request(old.file)).status).toBe(410);

  await home.add("town/changing.wacz", version("Newest"));
  const now = await pathsOf("https://changing.example/");
  const statuses = [old.file, old.manifest, now.file].map(
    async (path) => (await apps.replay.request(path)).status,
  );
  expect(await Promise.all(statuses)).toEqual([410, 410, 200]);
});

it("refuses to view a URL that is a script", async () => {
  const view = new URL(paths.view);
  view.searchParams.set("url", "javascript:alert(1)");
  expect((await apps.replay.request(view.href)).status).toBe(400);
});

it("sends a link opened in a new tab to the portal", async () => {
  const reply = await apps.replay.request(
    "/replay/w/abc123-0f0f/:9a9a/20240501100000mp_/https://town.example/a%2Fb?c=d",
  );
  expect(reply.headers.get("location")).toBe(
    `${URLS.portalUrl}/web/20240501100000~abc123/https://town.example/a%2Fb?c=d`,
  );
});

it("serves ReplayWeb.page unmodified, and links to the source of that version", async () => {
  const shipped = (name) => readFile(new URL(`../../node_modules/replaywebpage/${name}`, import.meta.url));
  for (const name of ["ui.js", "sw.js", "LICENSE"]) {
    expect((await bytesOf(await apps.replay.request(`/replay/${name}`))).equals(await shipped(name))).toBe(
      true,
    );
  }
  const { version } = JSON.parse(await shipped("package.json"));
  expect(linksIn(await textAt(apps.portal, "/"), /webrecorder/)).toEqual([
    `https://github.com/webrecorder/replayweb.page/tree/v${version}`,
  ]);
});

describeWith(["s3"], "with the archive in a bucket", () => {
  it("redirects to a short-lived URL, on an origin that the service worker may read", async ({
    onTestFinished,
  }) => {
    const bucket = await testBucket();
    onTestFinished(bucket.remove);
    const archive = new S3Store(bucket.client, bucket.name, "");
    await archive.create(KEY, Readable.from([bytes]));
    const { replay } = appsOf({ ...home.carrel, archive }, "loopback");

    const signed = new URL((await replay.request(paths.file)).headers.get("location"));
    expect(signed.searchParams.get("X-Amz-Expires")).toBe("60");
    expect(await bytesOf(await fetch(signed, { headers: { Range: "bytes=-22" } }))).toEqual(
      bytes.subarray(-22),
    );
    expect((await replay.request("/replay/sw.js")).headers.get("content-security-policy")).toBe(
      `default-src 'self'; connect-src 'self' blob: data: ${signed.origin}`,
    );
  });
});
