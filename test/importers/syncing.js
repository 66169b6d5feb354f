import { randomBytes } from "node:crypto";
import { onTestFinished, vi } from "vitest";
import { sourceSchema } from "../../shared/config/sources.ts";
import { holdingsOf } from "../../shared/crawls/carrel.ts";
import { takeTurn } from "../../shared/crawls/jobs/runner.ts";
import { JobTurn } from "../../shared/crawls/jobs/turn.ts";
import { askForRemoval } from "../../shared/crawls/removals.ts";
import { runJson } from "../../shared/importers/runs.ts";
import { freshSync, sync } from "../../shared/importers/sync.ts";
import { syncJob } from "../../shared/importers/sync-job.ts";
import { FolderStore } from "../../shared/storage/folder-store.ts";
import { saying } from "../cli/command.js";
import { testHome } from "../support/home.js";
import { page, TS, wacz, warc } from "../support/wacz.js";
import { SECRETS } from "./stand-ins.js";

/** A Browsertrix item of one WACZ that says its id. */
export const item = async (id, fields, file) => ({
  id,
  files: [{ name: `${id}.wacz`, bytes: await saying(id), ...file }],
  ...fields,
});

/** Two items. The page in `later` is a revisit of the one in `first`. */
export async function deduplicated() {
  const original = { url: "https://a.example/", html: page("Tides", "lighthouse") };
  const refersTo = {
    "WARC-Refers-To-Target-URI": original.url,
    "WARC-Refers-To-Date": TS,
    "WARC-Refers-To-Container": "file://first.wacz",
  };
  const revisit = {
    ...original,
    url: `${original.url}copy`,
    type: "revisit",
    ts: "2024-06-01T10:00:00Z",
    warc: refersTo,
  };
  const manifest = { relation: { requires: [{ filename: "first.wacz" }] } };
  return [
    await item("first", {}, { bytes: await wacz({ records: [original] }) }),
    await item(
      "later",
      { requiresCrawls: ["first"] },
      { bytes: await wacz({ records: [revisit], manifest }) },
    ),
  ];
}

const padded = (word, size) => [
  { url: `https://example.org/${word}`, html: `<title>A page</title><p>All about ${word}.</p>` },
  ...(size ? [0, 1, 2] : []).map((i) => ({
    url: `https://example.org/${i}.bin`,
    mime: "video/mp4",
    body: randomBytes(size / 3),
  })),
];
export const largeWacz = (word, size) => wacz({ records: padded(word, size) });
export const warcFile = (word, crawl, { size, ...fields } = {}) => ({
  filename: `${word}.warc.gz`,
  crawl,
  bytes: warc(padded(word, size)).bytes,
  ...fields,
});

/** Puts the clock forward until the test ends. */
export function passTime(milliseconds) {
  const then = Date.now() + milliseconds;
  vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true, now: then });
  onTestFinished(() => vi.useRealTimers());
}

export async function keysIn(store, prefix = "") {
  const keys = [];
  for await (const { key } of store.list(prefix)) keys.push(key);
  return keys.sort();
}

/** A home whose `sync` runs a source to its end, and indexes what came. */
export async function syncingHome(source, settings) {
  const home = await testHome({ settings });
  onTestFinished(home.close);
  const secrets = { ...SECRETS };
  const upstream = { publicOnly: false, secrets: async () => secrets };
  const { archive, catalog } = home.carrel;
  Object.assign(
    home.carrel,
    holdingsOf({
      ...home.carrel,
      archive: new FolderStore(archive.location),
      catalog: catalog.store,
      upstream,
    }),
  );
  return Object.assign(home, {
    secrets,
    keys: () => keysIn(home.carrel.archive),
    /** As a curator does. The file stays. */
    async removeCrawl(key) {
      home.jobs.push(...(await askForRemoval(catalog, [await catalog.crawlAt(key)], "a curator")));
      await home.settle();
    },
    async sync(fields, options) {
      const parsed = sourceSchema.parse({ ...source, ...fields });
      const syncing = freshSync(parsed);
      await sync(
        home.carrel,
        parsed,
        syncing,
        new JobTurn(home.carrel.derived, { deadline: Number.POSITIVE_INFINITY }),
        options,
      );
      await home.settle();
      return runJson(syncing.run);
    },
  });
}

/** Takes a turn at the job that syncs the source "town". Gives whether there is more to do. */
export async function syncTurn(carrel, deadline) {
  const next = await takeTurn(
    { ...carrel, jobKinds: [syncJob] },
    { kind: "sync", source: "town" },
    { deadline },
  );
  return next ? "more" : "done";
}
