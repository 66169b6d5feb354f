import { execFileSync } from "node:child_process";
import { rm, writeFile } from "node:fs/promises";
import { DeleteObjectCommand, PutObjectCommand } from "@aws-sdk/client-s3";
import { onTestFinished } from "vitest";
import { eventsOf } from "../../shared/catalog/fixity-history.ts";
import { advance, isOver, newRun } from "../../shared/fixity/run.ts";
import { S3Store } from "../../shared/storage/s3-store.ts";
import { testBucket } from "../support/buckets.js";
import { testHome } from "../support/home.js";
import { worded } from "../support/messages.js";
import { page, waczMembers, warc, zip } from "../support/wacz.js";

export const KEY = "c/a.wacz";
export const URLS = ["one", "two", "three"].map((name) => `https://a.example/${name}`);
export const PAGES = URLS.map((url) => ({ url, html: page("T", `common ${url} `.repeat(30)) }));

/** A WACZ of three pages, with where its WARC's records lie. */
export async function sample({ gzip = true } = {}) {
  const records = warc(PAGES, { gzip });
  const index = `${records.lines.toSorted().join("\n")}\n`;
  const members = waczMembers({
    pages: PAGES,
    members: { "archive/data.warc.gz": records.bytes, "indexes/index.cdxj": index },
  });
  const bytes = await zip(members);
  return { bytes, members, index, records, warcAt: bytes.indexOf(records.bytes) };
}

export function flipped(bytes, at) {
  const copy = Buffer.from(bytes);
  copy[at] ^= 0x10;
  return copy;
}

/** A test home whose archive is a folder or, with `bucket`, on the S3 server. It is closed after the test. */
export async function auditedHome({ bucket, ...options } = {}) {
  const home = await testHome(options);
  onTestFinished(() => home.close());
  const { carrel } = home;
  // As rot does, these change a file and give no trigger.
  let put = async (key, bytes) => {
    const before = `${home.home}/before`;
    execFileSync("touch", ["-r", home.pathOf(key), before]);
    await writeFile(home.pathOf(key), bytes);
    execFileSync("touch", ["-r", before, home.pathOf(key)]);
  };
  let erase = (key) => rm(home.pathOf(key));
  if (bucket) {
    const { name: Bucket, client, remove } = await testBucket(bucket);
    onTestFinished(remove);
    carrel.archive = new S3Store(client, Bucket, "web/");
    put = (key, Body) => client.send(new PutObjectCommand({ Bucket, Key: `web/${key}`, Body }));
    erase = (key) => client.send(new DeleteObjectCommand({ Bucket, Key: `web/${key}` }));
    home.drop = async (key, bytes) => {
      await put(key, await bytes);
      home.jobs.push({ kind: "ingest", key });
    };
  }
  const events = async (key = KEY) =>
    worded(await eventsOf(carrel.catalog, await carrel.catalog.crawlAt(key)));
  return Object.assign(home, {
    put,
    erase,
    events,
    run: (...jobs) => home.jobs.push(...jobs) && home.settle(),
    /** Audits one file, with its cursor passing through JSON between turns. Gives the event, and `fixity` as it then stands. */
    async audit(key = KEY, { milliseconds = 600_000, ...how } = {}) {
      let run = newRun([await carrel.catalog.crawlAt(key)], { by: "ann", ...how });
      let turns = 0;
      for (; !isOver(run); turns++) {
        await advance(carrel, run, { deadline: Date.now() + milliseconds });
        run = JSON.parse(JSON.stringify(run));
      }
      await home.settle();
      const [{ event, fixity }] = run.outcomes;
      return { ...(await events(key)).find(({ id }) => id === event), fixity, turns };
    },
  });
}

export const urlsIn = ({ damage }) => damage.flatMap(({ url }) => url ?? []);
export const membersIn = ({ damage }) => [...new Set(damage.map(({ member }) => member))];
