import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, it, onTestFinished, vi } from "vitest";
import { builtFile } from "../../shared/assets.ts";
import { deploy } from "../functions/deployment.js";
import { sampleEvent } from "../functions/lambda.js";
import { describeWith } from "../support/needs.js";
import { flipped, KEY, sample, URLS } from "./audits.js";

/** Stands in for SNS, for the functions that start after it. Gives the list of what they publish. */
async function published() {
  const messages = [];
  const server = createServer(async (request, response) => {
    messages.push(Object.fromEntries(new URLSearchParams(await text(request))));
    response.end(
      "<PublishResponse><PublishResult><MessageId>1</MessageId></PublishResult></PublishResponse>",
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  vi.stubEnv("AWS_ENDPOINT_URL_SNS", `http://127.0.0.1:${server.address().port}`);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close();
  });
  return messages;
}

describeWith(["s3", "opensearch"], "the bundled worker", () => {
  it("audits on the stack's schedule, feeds its topic and alarms, and answers verify and crawl delete", async () => {
    const messages = await published();
    const aws = await deploy({ auditDays: 1 });
    onTestFinished(() => aws.close());
    const { bytes, records, warcAt } = await sample();
    await aws.put(KEY, bytes);
    await aws.deliver("intake-upload", KEY);
    await aws.settle();
    await aws.put(KEY, flipped(bytes, warcAt + records.offsets[1] + 30));

    const { ScheduleExpression, Targets } = aws.stack.resources("Events::Rule").SchedulesAudit;
    const event = sampleEvent("worker-sweep");
    event.Records[0].body = Targets[0].Input;
    await aws.invoke("worker", event);
    expect(ScheduleExpression).toBe("rate(1 day)");
    expect(messages).toMatchObject([
      { Subject: "Fixity audit: 1 checked, 1 failing, 0 overdue", Message: expect.stringContaining(KEY) },
    ]);
    expect(aws.stack.allows("worker", "sns:Publish", messages[0].TopicArn)).toBe(true);
    const logged = JSON.parse(await vi.waitUntil(() => /^\{"_aws".*/m.exec(aws.lambdas.worker.log())?.[0]));
    const alarms = Object.values(aws.stack.resources("CloudWatch::Alarm")).filter(({ MetricName }) =>
      /^Audits/.test(MetricName),
    );
    expect(
      alarms.map(({ MetricName, Dimensions: [{ Name, Value }] }) => [
        logged[MetricName],
        logged[Name] === Value,
      ]),
    ).toEqual([
      [1, true],
      [0, true],
    ]);

    const carrel = async (...args) => {
      const options = { cwd: tmpdir(), env: { ...process.env, ...aws.serviceEnv } };
      const all = [builtFile("carrel.js"), ...args, "--json", "--stack", "Library"];
      const ending = promisify(execFile)(process.execPath, all, options).catch((failure) => failure);
      while (!(await Promise.race([ending, sleep(200)]))) await aws.settle();
      const { code = 0, stdout } = await ending;
      return [code, JSON.parse(stdout)];
    };
    expect(await carrel("verify")).toMatchObject([
      1,
      [{ result: "MODIFIED", damage: [{ url: URLS[1] }, {}], restore: { versionId: expect.any(String) } }],
    ]);
    expect(await carrel("crawl", "delete", KEY)).toMatchObject([0, { removed: expect.any(String) }]);
  });
});
