import { expect, it, onTestFinished } from "vitest";
import { holdingsOf } from "../../shared/carrel.ts";
import { parseSettings } from "../../shared/config/settings.ts";
import { sourceStandings } from "../../shared/importers/runs.ts";
import { syncSource } from "../../shared/importers/sync.ts";
import { s3Client } from "../../shared/storage/s3-client.ts";
import { S3Store } from "../../shared/storage/s3-store.ts";
import { browsertrix, SECRETS } from "../importers/stand-ins.js";
import { item } from "../importers/syncing.js";
import { describeWith } from "../support/needs.js";
import { wacz } from "../support/wacz.js";
import { deploy } from "./deployment.js";
import { sampleEvent } from "./lambda.js";

const soon = (check) => expect.poll(check, { timeout: 30_000, interval: 300 });
const page = (word) => ({
  url: `https://example.org/${word}`,
  html: `<title>Minutes</title><p>On ${word}.</p>`,
});

async function deployed(...how) {
  const aws = await deploy(...how);
  onTestFinished(() => aws.close());
  await aws.publish("news");
  return aws;
}

/** Runs the job that one of the template's rules sends, and all that follow from it. */
async function fire(aws, rule) {
  const event = sampleEvent("worker-sweep");
  event.Records[0].body = aws.stack.resources("Events::Rule")[rule].Targets[0].Input;
  await aws.invoke("worker", event);
  await aws.settle();
}

/** What the worker has logged for the metric that an alarm or a graph names. */
function figures(aws, name) {
  const lines = aws.lambdas.worker.log().match(/^\{"_aws".*\}$/gm) ?? [];
  return lines
    .map((line) => JSON.parse(line))
    .flatMap((line) => (line.Stack === "Library" ? (line[name] ?? []) : []));
}

const used = (aws) =>
  aws
    .rights()
    .map(([name, action, resource]) => `${name} ${action} ${resource}`)
    .join("\n");

describeWith(["s3", "opensearch"], "the bundled functions, within their rights,", () => {
  it("refuse a source on a private address, raise the alarm, and may write what a sync brings", async () => {
    const server = await browsertrix([await item("otters")]);
    const sources = { town: { kind: "browsertrix", host: server.host, into: "news" } };
    const settings = parseSettings({ sources }, "the test");
    const aws = await deployed({ sources }, { logins: SECRETS });
    await fire(aws, "SchedulesSynctown");
    expect(server.requests).toEqual([]);
    await soon(() => figures(aws, "SyncsFailing")).toEqual([1]);

    const [{ lastRun }] = await sourceStandings({ catalog: aws.catalog, settings });
    expect(lastRun.failures).toMatchObject([{ error: expect.stringContaining("private or link-local") }]);

    // No bundle may reach this machine, so the copy is made from source, with its calls counted as the worker's.
    const s3 = s3Client({ endpoint: aws.s3Urls.worker });
    const carrel = holdingsOf({
      settings,
      archive: new S3Store(s3, aws.buckets.archive),
      catalog: new S3Store(s3, aws.buckets.state, "catalog/"),
      derived: new S3Store(s3, aws.buckets.state, "derived/"),
      queue: { send: ([{ key }]) => aws.deliver("intake-upload", key) },
      upstream: { publicOnly: false, secrets: async () => SECRETS },
    });
    await syncSource(carrel, { kind: "sync", source: "town" }, { deadline: Number.POSITIVE_INFINITY });
    await aws.settle();
    await soon(async () => (await aws.search("otters")).total).toBe(1);
    expect(used(aws)).toContain("worker s3:PutObject <StorageArchive.Arn>/news/otters.wacz");
    expect(used(aws)).toContain("worker secretsmanager:GetSecretValue");
    expect(aws.refused()).toEqual([]);
  }, 240_000);

  it("take in what the bucket held, audit it, back up, reindex, pass the doctor and take a page down", async () => {
    const aws = await deployed({ auditDays: 1 });
    const bytes = await wacz({ pages: [page("bridges"), page("tunnels")] });
    await aws.put("news/minutes.wacz", bytes);
    await fire(aws, "SchedulesDeployed");
    await soon(async () => (await aws.search("bridges")).total).toBe(1);
    await fire(aws, "SchedulesAudit");
    await soon(() => figures(aws, "AuditsFailing")).toEqual([0]);
    const read = aws.calls.filter(
      ({ method, url }) => method === "GET" && url.pathname.endsWith("/minutes.wacz"),
    );
    const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
    await soon(() => sum(figures(aws, "OriginalBytesRead"))).toBe(sum(read.map((call) => call.bytes)));
    await aws.carrel("reindex");
    await fire(aws, "SchedulesSweep");

    const findings = JSON.parse((await aws.carrel("doctor", "--json").catch((failure) => failure)).stdout);
    // The test S3 server has no EventBridge.
    expect(findings.filter(({ result }) => result !== "ok").map(({ check }) => check)).toEqual(["events"]);
    expect(findings.map(({ check }) => check)).toEqual(expect.arrayContaining(["portal", "replay", "queue"]));

    const { id, revision } = await aws.catalog.crawlAt("news/minutes.wacz");
    const original = async () => (await fetch(`${aws.replayUrl}/files/${id}/${revision}.wacz`)).ok;
    expect(await original()).toBe(true);
    await aws.carrel("restrict", "add", "--url", "https://example.org/tunnels", "--reason", "A complaint");
    await soon(async () => (await aws.search("tunnels")).total).toBe(0);
    await soon(original).toBe(false);
    const viewer = async () => {
      await aws.settle();
      const query = new URLSearchParams({
        crawl: id,
        ts: "20240501100000",
        url: "https://example.org/bridges",
      });
      return (await fetch(`${aws.replayUrl}/view?${query}`)).text();
    };
    await soon(viewer).toContain("replay.json");
    const [manifest] = /\/c\/\w+\/\w+\/replay\.json/.exec(await viewer());
    const { resources } = await (await fetch(aws.replayUrl + manifest)).json();
    expect((await fetch(resources[0].path, { headers: { range: "bytes=0-1" } })).status).toBe(206);

    expect(used(aws)).toMatch(/replay s3:GetObject\w* <StorageState.Arn>\/derived\/copies\//);
    expect(used(aws)).toContain("worker s3:PutObject <StorageState.Arn>/backups/");
    expect(used(aws)).toContain("worker es:ESHttpPost <SearchDomain.Arn>/_aliases");
    expect(aws.refused()).toEqual([]);
  }, 240_000);
});
