import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { NoRoomError } from "../../shared/base/errors.ts";
import { LocalQueue } from "../../shared/queue/local-queue.ts";
import { SqsQueue } from "../../shared/queue/sqs-queue.ts";
import { testSqs } from "../support/sqs.js";

const RETRY = { attempts: 3, firstDelayMs: 20 };
const job = (key, hop = 0) => ({ kind: "ingest", key, hop });
const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });

/** Each gives a function that opens one more handle on the same queue. */
const queues = {
  async local() {
    const folder = await mkdtemp(join(tmpdir(), "carrel-queue-"));
    onTestFinished(() => rm(folder, { recursive: true }));
    return () => new LocalQueue(join(folder, "jobs.db"), RETRY);
  },
  async SQS() {
    const sqs = await testSqs();
    onTestFinished(sqs.close);
    const url = await sqs.createQueue();
    return () => new SqsQueue(url, sqs.client(), RETRY);
  },
};

function consume(queue, run) {
  const controller = new AbortController();
  const done = queue.consume(run, controller.signal);
  const stop = () => {
    controller.abort();
    return done;
  };
  onTestFinished(stop);
  return stop;
}

describe.each(Object.keys(queues))("the %s queue", (name) => {
  it("keeps jobs for a later consumer, and swallows no repeat", async () => {
    const open = await queues[name]();
    const sender = open();
    const jobs = [job("市 a+b%.wacz"), job("市 a+b%.wacz"), job("市 a+b%.wacz")];
    await sender.send(jobs);
    await sender.send([]);
    sender.close();
    const queue = open();
    expect(await queue.backlog()).toBe(3);
    const ran = [];
    consume(queue, async (given) => void ran.push(given));
    await eventually(async () => expect(await queue.backlog()).toBe(0));
    expect(ran).toEqual(jobs);
  });

  it("runs a group's jobs one at a time and in order, across consumers", async () => {
    const open = await queues[name]();
    const keys = Array.from({ length: 12 }, (_, i) => `key ${i}`);
    await open().send([0, 1, 2].flatMap((hop) => keys.map((key) => job(key, hop))));
    const steps = Object.fromEntries(keys.map((key) => [key, ""]));
    const run = async ({ key, hop }) => {
      steps[key] += `(${hop}`;
      await sleep(hop === 0 ? 20 : 1);
      steps[key] += ")";
    };
    consume(open(), run);
    consume(open(), run);
    await eventually(() => expect(Object.values(steps)).toEqual(keys.map(() => "(0)(1)(2)")));
  });

  it("runs other groups while one job is stuck, and waits for that job when stopped", async () => {
    const queue = (await queues[name]())();
    await queue.send([job("stuck"), job("stuck", 1), job("other")]);
    const ended = [];
    let release;
    const stop = consume(queue, async ({ key }) => {
      if (key === "stuck") {
        await new Promise((resolve) => {
          release = resolve;
        });
      }
      ended.push(key);
    });
    await eventually(() => expect([ended, typeof release]).toEqual([["other"], "function"]));
    const stopped = stop();
    setTimeout(release, 200);
    await stopped;
    expect(ended).toEqual(["other", "stuck"]);
    expect(await queue.backlog()).toBe(1);
  });

  it("keeps a job that waits for room for as long as that takes, and has attempts left after", async () => {
    const queue = (await queues[name]())();
    await queue.send([job("a")]);
    const attempts = [];
    consume(queue, async (_, last) => {
      throw attempts.push(last) <= 6 ? new NoRoomError("wait") : new Error("no");
    });
    await eventually(async () => expect(await queue.backlog()).toBe(0));
    expect(attempts).toEqual([...Array(6).fill(false), false, false, true]);
  });

  it("gives the rest of its group their turn while a job waits for room", async () => {
    const queue = (await queues[name]())();
    await queue.send([job("a", 0), job("a", 1)]);
    const done = [];
    consume(queue, async ({ hop }) => {
      if (hop === 0 && done.length === 0) throw new NoRoomError("wait");
      done.push(hop);
    });
    await eventually(() => expect(done).toEqual([1, 0]));
  });

  it("tries a failing job again, announces its last attempt, then goes on with its group", async () => {
    const queue = (await queues[name]())();
    await queue.send([job("a", 0), job("a", 1)]);
    const attempts = [];
    consume(queue, async ({ hop }, last) => {
      attempts.push(`${hop}${last ? " last" : ""}`);
      if (hop === 0) throw new Error("no");
    });
    await eventually(async () => expect(await queue.backlog()).toBe(0));
    expect(attempts).toEqual(["0", "0", "0 last", "1"]);
  });
});
