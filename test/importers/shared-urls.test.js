import { describe, expect, it } from "vitest";
import { runJob } from "../../shared/app/run-job.ts";
import { holdingsOf } from "../../shared/crawls/carrel.ts";
import { FolderStore } from "../../shared/storage/folder-store.ts";
import { browsertrix } from "./stand-ins.js";
import { item, passTime, syncingHome } from "./syncing.js";

const DAY = 86_400_000;

/** A stack's worker, which has streamed one crawl, and sites that have no login and can only queue jobs. */
async function stack() {
  const server = await browsertrix([await item("otters")]);
  const source = { kind: "browsertrix", host: server.host, into: "news", stream: true };
  const home = await syncingHome(source, { sources: { town: source } });
  const { carrel } = home;
  carrel.upstream.sharesUrls = true;
  const schedule = () => {
    home.jobs.push({ kind: "sync", source: "town" });
    return home.settle();
  };
  await schedule();
  const [crawl] = await carrel.catalog.crawls();
  const asked = [];
  // Jobs of one kind run one at a time.
  let worker = Promise.resolve();
  const send = ([job]) => {
    asked.push(job);
    worker = worker.then(() => runJob(carrel, job, { deadline: Number.POSITIVE_INFINITY }));
    return worker;
  };
  const site = () =>
    holdingsOf({
      ...carrel,
      archive: new FolderStore(carrel.archive.location),
      catalog: carrel.catalog.store,
      upstream: { publicOnly: false },
      queue: { send },
    }).archive;
  return {
    ...{ server, home, asked, schedule },
    url: () => site().signedUrl(crawl.source, 60),
    read: async () => `${await site().open(crawl.source).read(0, 2)}`,
  };
}

describe("a site with no login, reading a streamed crawl", () => {
  it("uses the URL that each scheduled sync keeps fresh, and asks Browsertrix nothing", async () => {
    const { server, asked, schedule, url } = await stack();
    passTime(6 * DAY);
    server.expire();
    await schedule();
    const requests = server.requests.length;
    expect(await url()).toMatch(/signed2$/);
    expect([asked, server.requests.length]).toEqual([[], requests]);
  });

  it("has a worker renew a URL that is refused, or due", async () => {
    const { server, asked, url, read } = await stack();
    server.expire();
    expect(await read()).toBe("PK");
    passTime(6 * DAY);
    server.expire();
    expect(await url()).toMatch(/signed3$/);
    expect(asked).toHaveLength(2);
  });

  it("costs one lookup, however many readers meet a URL that is due", async () => {
    const { server, url } = await stack();
    passTime(6 * DAY);
    server.requests.length = 0;
    await Promise.all(Array.from({ length: 8 }, url));
    expect([server.asked(/login/).length, server.asked(/replay/).length]).toEqual([1, 1]);
  });

  it("costs one lookup a minute while the storage refuses every URL", async () => {
    const { server, asked, read } = await stack();
    server.before = ({ url, json }) => url.pathname.startsWith("/data/") && json({}, 403);
    for (let i = 0; i < 4; i++) await expect(read()).rejects.toThrow(/refuses the newest/);
    expect(asked).toHaveLength(1);
    passTime(61_000);
    server.expire();
    server.before = undefined;
    expect(await read()).toBe("PK");
  });

  it("hands out no URL that is long overdue and cannot be renewed", async () => {
    const { home, url } = await stack();
    home.secrets.BROWSERTRIX_PASSWORD = "wrong";
    passTime(6 * DAY);
    await expect(url()).rejects.toThrow(/refused the user name or password/);
  });

  it("costs one login when the password is wrong, however many instances start", async () => {
    const { server, home, schedule, url, read } = await stack();
    const logins = server.asked(/login/).length;
    home.secrets.BROWSERTRIX_PASSWORD = "wrong";
    passTime(5 * DAY + 60_000);
    for (const found of await Promise.all(Array.from({ length: 8 }, url))) expect(found).toMatch(/signed1$/);
    server.expire();
    await expect(read()).rejects.toThrow(/refused the user name or password/);
    await schedule();
    expect(server.asked(/login/)).toHaveLength(logins + 1);
  });
});
