import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { synthesise } from "../infra/synthesised.js";
import { testSqs } from "../support/sqs.js";
import { archiveEvent, receiveJob } from "./deployment.js";
import { sampleEvent, startLambda } from "./lambda.js";

describe("the intake function", () => {
  let sqs, client, queueUrl, plain, prefixed;
  beforeAll(async () => {
    sqs = await testSqs();
    client = sqs.client();
    queueUrl = await sqs.createQueue();
    const start = (settings) =>
      startLambda("intake", synthesise({ settings }).lambda("intake", { JobsQueue: queueUrl }), sqs.env);
    plain = start({});
    prefixed = start({ archivePrefix: "web archive" });
  });
  afterAll(async () => {
    client.destroy();
    await Promise.all([plain.stop(), prefixed.stop(), sqs.close()]);
  });

  async function queued() {
    const jobs = [];
    for (let next = await receiveJob(client, queueUrl); next; next = await receiveJob(client, queueUrl)) {
      jobs.push(next.job);
      await next.done();
    }
    return jobs;
  }
  async function triggered(intake, key) {
    expect(await intake.invoke(archiveEvent("intake-upload", key))).toEqual({ batchItemFailures: [] });
    return (await queued()).map((job) => job.key).sort();
  }

  it("makes the same trigger of an upload and a deletion, and swallows no repeat", async () => {
    for (const name of ["intake-upload", "intake-delete", "intake-upload"])
      await plain.invoke(sampleEvent(name));
    expect(await queued()).toEqual(Array(3).fill({ kind: "ingest", key: "city-council/2024.wacz" }));
  });

  it.each([
    "town hall/a b.wacz",
    "c++/1+1.wacz",
    "100%/50% off.wacz",
    "a%20b/%E6.wacz",
    "図書館/Ελλάδα.WACZ",
  ])("triggers %s whether the event has it raw or encoded", async (key) => {
    const percent = key.split("/").map(encodeURIComponent).join("/");
    for (const form of [key, percent, percent.replaceAll("%20", "+"), encodeURI(key)]) {
      expect(await triggered(plain, form)).toContain(key);
    }
  });

  it.each(["city/notes.txt", "city/", "city/._2024.wacz", "city/2024.wacz.part"])(
    "ignores %s",
    async (key) => {
      expect(await triggered(plain, key)).toEqual([]);
    },
  );

  it("triggers keys relative to the archive prefix, and none from outside it", async () => {
    expect(await triggered(prefixed, "web archive/city/a.wacz")).toEqual(["city/a.wacz"]);
    expect(await triggered(prefixed, "web+archive/city/a.wacz")).toEqual(["city/a.wacz"]);
    expect(await triggered(prefixed, "web archive 2/city/a.wacz")).toEqual([]);
  });

  it("puts back only the message that it cannot read", async () => {
    const [good] = sampleEvent("intake-upload").Records;
    const result = await plain.invoke({ Records: [{ ...good, messageId: "bad", body: "{" }, good] });
    expect(result).toEqual({ batchItemFailures: [{ itemIdentifier: "bad" }] });
    expect(await queued()).toHaveLength(1);
  });
});
