import { readdir, readFile } from "node:fs/promises";
import { ListMultipartUploadsCommand } from "@aws-sdk/client-s3";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { OutOfTime } from "../../shared/base/errors.ts";
import { Catalog } from "../../shared/catalog/catalog.ts";
import { sourceSchema } from "../../shared/config/sources.ts";
import { JobTurn } from "../../shared/crawls/jobs/turn.ts";
import { Lease } from "../../shared/importers/lease.ts";
import { sourceStatuses } from "../../shared/importers/runs.ts";
import { freshSync, sync } from "../../shared/importers/sync.ts";
import { FolderStore } from "../../shared/storage/folder-store.ts";
import { S3Store } from "../../shared/storage/s3-store.ts";
import { testBucket } from "../support/buckets.js";
import { describeWith } from "../support/needs.js";
import { archiveIt, browsertrix, sendFile } from "./stand-ins.js";
import { item, keysIn, largeWacz, passTime, syncingHome, syncTurn, warcFile } from "./syncing.js";

const WRITES = ["put", "create", "deleteAll", "begin", "complete", "abort", "send"];

/** An installation that stops dead after its nth write, with no chance to clean up. */
function dying(carrel, n, died) {
  let left = n;
  const mortal = (object) =>
    new Proxy(object, {
      get(target, name) {
        const value = target[name];
        if (name === "parts") return mortal(value);
        if (typeof value !== "function") return value;
        if (!WRITES.includes(name)) return value.bind(target);
        return async (...args) => {
          const result = left > 0 && (await value.apply(target, args));
          return --left > 0 ? result : new Promise(() => died(true));
        };
      },
    });
  const { archive, derived, queue, catalog } = carrel;
  return {
    ...carrel,
    archive: mortal(archive),
    derived: mortal(derived),
    queue: mortal(queue),
    catalog: new Catalog(mortal(catalog.store)),
  };
}

const SOURCES = {
  browsertrix: async () => ({ host: (await browsertrix([await item("otters")])).host }),
  "archive-it": async () => {
    const { host, warcs } = await archiveIt([{ id: 1 }], [warcFile("otters", 1), warcFile("kits", 1)]);
    return { host, downloadHosts: [warcs.host] };
  },
};

function survivesKills(archiveFor) {
  it.each(Object.keys(SOURCES))(
    "leaves each file of %s once, triggered, and no stray upload",
    async (kind) => {
      const source = sourceSchema.parse({ kind, into: "news", ...(await SOURCES[kind]()) });
      const home = await syncingHome(source);
      const { catalog, derived } = home.carrel;
      const { archive, strays } = await archiveFor(home);
      const carrel = { ...home.carrel, archive };
      const run = (where, syncing = freshSync(source)) =>
        sync(where, source, syncing, new JobTurn(where.derived, { deadline: Number.POSITIVE_INFINITY })).then(
          () => syncing.run,
        );
      let n = 1;
      for (; await new Promise((ended) => run(dying(carrel, n, ended)).then(() => ended(false))); n++) {
        // The dead one's lease, and a login that was under way, are waited for.
        passTime((await keysIn(derived, "imports/logins/")).length > 0 ? 80_000 : 16_000);
        expect((await run(carrel)).failures).toEqual([]);
        const keys = await keysIn(archive);
        expect(keys, `after write ${n}`).toHaveLength(1);
        expect([...new Set(home.jobs.splice(0).map(({ key }) => key))]).toEqual(keys);
        expect(await strays(), `after write ${n}`).toEqual([]);
        expect((await run(carrel)).added).toEqual([]);
        for (const store of [catalog.store, derived]) await store.deleteAll("imports/");
        await archive.deleteAll("news/");
      }
      expect(n).toBeGreaterThan(10);
    },
  );
}

describe("a sync into a folder that is killed after any write, and run again", () => {
  survivesKills((home) => ({
    archive: new FolderStore(home.carrel.archive.location),
    strays: async () => (await readdir(home.pathOf("news"))).filter((name) => name.endsWith(".tmp")),
  }));
});

describe("a scheduled sync of many turns that is killed again and again", () => {
  const LARGE = {
    async browsertrix() {
      const bytes = await largeWacz("otters", 400_000);
      const { host, hangUp } = await browsertrix([await item("otters", {}, { bytes })]);
      return { originals: [bytes], hangUp, host };
    },
    async "archive-it"() {
      const files = [warcFile("otters", 1, { size: 200_000 }), warcFile("kits", 1, { size: 200_000 })];
      const { host, warcs } = await archiveIt([{ id: 1 }], files);
      return {
        originals: files.map(({ bytes }) => bytes),
        hangUp: warcs.hangUp,
        host,
        downloadHosts: [warcs.host],
      };
    },
  };

  it.each(Object.keys(LARGE))("ends with the very bytes of %s", async (kind) => {
    const { originals, hangUp, ...fields } = await LARGE[kind]();
    const source = { kind, into: "news", ...fields };
    const home = await syncingHome(source, { sources: { town: source } });
    Object.assign(home.secrets, { BROWSERTRIX_PASSWORD: undefined, BROWSERTRIX_TOKEN: "bearer1" });
    const turn = (carrel) => syncTurn(carrel, 0);
    let kills = 0;
    for (let i = 0, verdict; verdict !== "done"; i++) {
      verdict = await new Promise((ended) =>
        turn(dying(home.carrel, i % 2 ? 1 + ((i >> 1) % 7) : Number.POSITIVE_INFINITY, ended)).then(ended),
      );
      if (verdict !== true) continue;
      kills++;
      // A real death would close its connections.
      hangUp();
      passTime(20_000);
    }
    await home.settle();
    const [key, ...others] = await home.keys();
    const kept = await readFile(home.pathOf(key));
    expect([others, originals.every((bytes) => kept.includes(bytes))]).toEqual([[], true]);
    expect(await home.carrel.catalog.crawlAt(key)).toMatchObject({
      pages: originals.length,
      fixity: { package: "ok" },
    });
    expect(kills).toBeGreaterThan(2);
  });
});

describe("a sync that is partway through a large file", () => {
  async function partway() {
    const items = [
      await item("voles", {}, { bytes: await largeWacz("voles", 600_000) }),
      await item("otters"),
    ];
    const server = await browsertrix(items);
    const source = sourceSchema.parse({ kind: "browsertrix", host: server.host, into: "news" });
    const home = await syncingHome(source);
    const turn = new JobTurn(home.carrel.derived, { deadline: 0 });
    await expect(sync(home.carrel, source, freshSync(source), turn)).rejects.toThrow(OutOfTime);
    return { items, server, home };
  }

  it.each([/voles\/replay/, /data\/voles/])(
    "goes on from its checkpoint after 503s from %s",
    async (route) => {
      const { server, home } = await partway();
      server.before = ({ url, json }) => route.test(url.pathname) && json({}, 503);
      expect(await home.sync()).toMatchObject({
        added: [{ crawl: "otters" }],
        failures: [{ crawl: "voles" }],
      });
      server.before = undefined;
      server.requests.length = 0;
      expect(await home.sync()).toMatchObject({ added: [{ crawl: "voles" }], failures: [] });
      expect(server.asked(/data/).map(({ headers }) => headers.range)).toEqual([
        expect.stringMatching(/^bytes=[1-9]/),
      ]);
      expect(await keysIn(home.carrel.derived, "imports/")).toEqual([]);
    },
  );

  it.each([
    [
      "its bytes turn out wrong",
      (items, server) => {
        const bytes = Buffer.alloc(items[0].files[0].bytes.length);
        server.before = (exchange) =>
          /data\/voles/.test(exchange.url.pathname) && sendFile(exchange, { bytes });
      },
    ],
    ["its crawl is no longer offered", (items) => items.shift()],
  ])("drops what it has when %s", async (_, change) => {
    const { items, server, home } = await partway();
    change(items, server);
    await home.sync();
    expect(await readdir(home.pathOf("news"))).toEqual(["otters.wacz"]);
    expect(await keysIn(home.carrel.derived, "imports/")).toEqual([]);
  });
});

describe("a hand-run and a scheduled sync at once", () => {
  async function both(kind) {
    const source = sourceSchema.parse({ kind, into: "news", ...(await SOURCES[kind]()) });
    const home = await syncingHome(source, { sources: { town: source } });
    const turn = { deadline: Number.POSITIVE_INFINITY };
    const scheduled = () => syncTurn(home.carrel, turn.deadline);
    return { source, home, turn, scheduled };
  }

  it.each(Object.keys(SOURCES))("take each file of %s once, whatever collections they name", async (kind) => {
    const { home, scheduled } = await both(kind);
    const byHand = (into) => home.sync({ into }, { onWait() {} });
    const [, ...runs] = await Promise.all([scheduled(), byHand("news"), byHand("other")]);
    expect(runs.flatMap(({ failures }) => failures)).toEqual([]);
    expect(await home.keys()).toHaveLength(1);
    expect(await keysIn(home.carrel.derived, "imports/")).toEqual([]);
  });

  it("hold no worker while the hand-run one lives", async () => {
    const { source, home, turn, scheduled } = await both("browsertrix");
    const lease = new Lease(home.carrel.derived, source.host);
    await lease.take(turn);
    onTestFinished(() => lease.release());
    expect([await scheduled(), await home.keys()]).toEqual(["done", []]);
    expect((await sourceStatuses(home.carrel))[0].lastRun.notes).toEqual([
      expect.stringContaining("under way"),
    ]);
  });

  it("stop the one that stood still while the other took over", async () => {
    const { source, home, turn, scheduled } = await both("browsertrix");
    const lease = new Lease(home.carrel.derived, source.host);
    await lease.take(turn);
    // As a laptop's is, while it sleeps.
    const asleep = vi.spyOn(lease, "keep").mockResolvedValue();
    onTestFinished(() => lease.release());
    passTime(20_000);
    await scheduled();
    asleep.mockRestore();
    await expect(lease.keep()).rejects.toThrow(/has taken over/);
    expect(await home.keys()).toHaveLength(1);
  });
});

describeWith(["s3"], "a sync into S3 that is killed after any write, and run again", () => {
  survivesKills(async () => {
    const { client, name, remove } = await testBucket();
    onTestFinished(remove);
    return {
      archive: new S3Store(client, name),
      strays: async () =>
        (await client.send(new ListMultipartUploadsCommand({ Bucket: name }))).Uploads ?? [],
    };
  });
});
