// Pages in Chromium, from the S3 server, with a delay on every request that the browser or Carrel makes.
import { createReadStream, statSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { basename, join } from "node:path";
import {
  CreateBucketCommand,
  GetObjectCommand,
  HeadObjectCommand,
  PutBucketCorsCommand,
} from "@aws-sdk/client-s3";
import { Upload } from "@aws-sdk/lib-storage";
import { getSignedUrl } from "@aws-sdk/s3-request-presigner";
import { carrel, indexAll, load, withServer } from "../carrel.js";
import { pageUrl } from "../generate.js";
import { generatedFile } from "../inputs.js";
import { inTurn } from "../measure.js";
import { count } from "../report.js";
import { AWS, delayingProxy, freePort, OPENSEARCH, useTestServers } from "../services.js";

const DELAY_MS = 30;
const LOADS_A_RUN = 3;
const MIT = "browsertrix-2023-mit-libraries.wacz";
const HOME_PAGE = { url: "https://libraries.mit.edu/", ts: "2023" };
/** CloudFront keeps these, so they reach no function. */
const CACHED = /^\/(static\/|player\/sw\.js)/;
const CORS = {
  AllowedOrigins: ["*"],
  AllowedMethods: ["GET", "HEAD"],
  AllowedHeaders: ["Range"],
  ExposeHeaders: ["Content-Range", "Accept-Ranges"],
};

/** A public installation of one file, which is kept for the next run. Its bucket has no versions, so no lookup is remembered. */
async function install(client, folder, file) {
  const name = `carrel-bench-${basename(file, ".wacz")}`;
  const object = { Bucket: name, Key: `bench/${basename(file)}` };
  for (const Bucket of [name, `${name}-state`]) await client.send(new CreateBucketCommand({ Bucket }));
  await client.send(new PutBucketCorsCommand({ Bucket: name, CORSConfiguration: { CORSRules: [CORS] } }));
  const held = await client.send(new HeadObjectCommand(object)).catch(() => undefined);
  if (held?.ContentLength !== statSync(file).size)
    await new Upload({
      client,
      partSize: 32 << 20,
      params: { ...object, Body: createReadStream(file) },
    }).done();
  const home = join(folder, name);
  await mkdir(home, { recursive: true });
  const env = {
    ...AWS,
    CARREL_ARCHIVE_BUCKET: name,
    CARREL_STATE_BUCKET: `${name}-state`,
    CARREL_OPENSEARCH_URL: OPENSEARCH,
    CARREL_INDEX_PREFIX: name,
  };
  await indexAll(home, env);
  await carrel(["collection", "set", "bench", "--access", "public", "--home", home], env);
  return { home, env, object };
}

/** Lends the portal's address, and the list of paths that its two hosts have been asked for. */
async function withSites({ home, env }, s3, work) {
  const ports = [await freePort(), await freePort()];
  const asked = [];
  const [portal, replay] = await Promise.all(
    ports.map((port) => delayingProxy(`http://127.0.0.1:${port}`, DELAY_MS, asked)),
  );
  const replayUrl = replay.url.replace("127.0.0.1", "localhost");
  const options = [
    "--port",
    ports[0],
    "--replay-port",
    ports[1],
    "--public-url",
    portal.url,
    "--replay-url",
    replayUrl,
  ];
  try {
    return await withServer(home, { ...env, AWS_ENDPOINT_URL: s3.url }, (url) => work(url, asked), options);
  } finally {
    for (const proxy of [portal, replay]) proxy.close();
  }
}

/** In a fresh profile: the milliseconds from asking for the address until the archived page's `load` event. */
async function visit(browser, address) {
  const context = await browser.newContext();
  const tab = await context.newPage();
  let resources = 0;
  tab.on("response", (reply) => {
    if (/\/w\/.*_\//.test(reply.url()) && reply.status() < 300) resources++;
  });
  await tab.goto(address, { waitUntil: "commit" });
  const loadedAt = () =>
    window.wbinfo &&
    performance.getEntriesByType("navigation")[0]?.loadEventStart > 0 &&
    performance.timeOrigin + performance.getEntriesByType("navigation")[0].loadEventStart;
  let ended;
  for (const end = Date.now() + 60_000; !ended; await tab.waitForTimeout(250)) {
    if (Date.now() > end) throw new Error(`${address} did not load`);
    ended = await tab
      .frames()
      .find((frame) => frame.url().includes("mp_/"))
      ?.evaluate(loadedAt)
      .catch(() => undefined);
  }
  const ms = ended - (await tab.evaluate(() => performance.timeOrigin));
  // What a page asks for after its `load` event costs calls too.
  await tab.waitForTimeout(1500);
  await context.close();
  return { ms, resources };
}

/** Lends what both rows need. */
async function withBrowser(work) {
  await useTestServers();
  const { s3Client } = await load("shared/storage/s3-client.ts");
  const { launchBrowser } = await import("../../test/support/chromium.js");
  const reads = [];
  const [client, browser, s3] = [
    s3Client(),
    await launchBrowser(),
    await delayingProxy(AWS.AWS_ENDPOINT_URL, DELAY_MS, reads),
  ];
  try {
    return await work({ client, browser, s3, reads, s3Client });
  } finally {
    client.destroy();
    s3.close();
    await browser.close();
  }
}

export function replay({ folder, runs, report }) {
  const corpus = process.env.CARREL_TEST_CORPUS;
  if (!corpus) throw new Error(`Set CARREL_TEST_CORPUS to a folder that has wacz/${MIT}`);
  return withBrowser(async ({ client, browser, s3, reads, s3Client }) => {
    const installed = await install(client, folder, join(corpus, "wacz", MIT));
    const source = await getSignedUrl(s3Client({ endpoint: s3.url }), new GetObjectCommand(installed.object));
    const { serveStock } = await import("../../test/replay/stock.js");
    const player = await serveStock();
    const stockHost = await delayingProxy(player.url, DELAY_MS);
    const { ours, stock } = await withSites(installed, s3, async (portalUrl, asked) => {
      const { url: address } = await fetch(`${portalUrl}/web/${HOME_PAGE.ts}/${HOME_PAGE.url}`);
      const ts = /\/web\/(\d+)/.exec(address)[1];
      const counting = (paths, counts, address) => async () => {
        paths.length = 0;
        return { ...(await visit(browser, address)), calls: paths.filter(counts).length };
      };
      return inTurn(runs * LOADS_A_RUN, {
        ours: counting(asked, (path) => !CACHED.test(path), address),
        stock: counting(
          reads,
          (path) => path.includes("X-Amz-"),
          `${stockHost.url}/?${new URLSearchParams({ ...HOME_PAGE, ts, source })}`,
        ),
      });
    }).finally(() => [player, stockHost].map((server) => server.close()));
    const page = "MIT Libraries' home page";
    report.ratio(`${page}, first visit, with ${DELAY_MS} ms added to every request`, {
      ours: ours.ms,
      theirs: stock.ms,
      unit: "ms",
      against: "ReplayWeb.page",
      must: 1,
      aim: 0.5,
    });
    report.ratio("Its function calls", {
      ours: ours.calls,
      theirs: stock.calls,
      unit: "calls",
      against: "One for each read by ReplayWeb.page",
      must: 0.5,
    });
    report.figure(
      `${page}: resources loaded`,
      `${count(ours.resources)} (ReplayWeb.page: ${count(stock.resources)})`,
    );
  });
}

export function replayScale({ folder, runs, sized, report }) {
  return withBrowser(async ({ client, browser, s3 }) => {
    const pages = sized(300_000);
    const tiny = await install(client, folder, await generatedFile(folder, 10));
    const large = await install(client, folder, await generatedFile(folder, pages));
    let turn = 0;
    const opening = (portalUrl, among) => () =>
      visit(browser, `${portalUrl}/web/20240301100000/${pageUrl((++turn * 7919) % among)}`);
    const times = await withSites(tiny, s3, (few) =>
      withSites(large, s3, (many) =>
        inTurn(runs * LOADS_A_RUN, { tiny: opening(few, 10), large: opening(many, pages) }),
      ),
    );
    report.ratio(`Opening one of ${count(pages)} pages in a WACZ`, {
      ours: times.large.ms,
      theirs: times.tiny.ms,
      unit: "ms",
      against: "One of ten",
      must: 1.5,
    });
  });
}
