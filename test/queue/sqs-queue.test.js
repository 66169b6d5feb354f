import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { SqsQueue } from "../../shared/queue/sqs-queue.ts";
import { testSqs } from "../support/sqs.js";

let sqs;
beforeAll(async () => {
  sqs = await testSqs();
});
afterAll(() => sqs.close());

/** A client whose first `times` batches lose their first entry, in an answer that is otherwise a success. */
function dropping(times) {
  const client = sqs.client();
  const middleware = (next) => async (call) => {
    if (!call.input.Entries || times-- <= 0) return next(call);
    const [first, ...Entries] = call.input.Entries;
    if (Entries.length > 0) await next({ ...call, input: { ...call.input, Entries } });
    return { output: { Failed: [{ Id: first.Id, Code: "InternalError", Message: "try later" }] } };
  };
  client.middlewareStack.add(middleware, { step: "initialize" });
  return client;
}
const jobs = ["a", "b", "c"].map((key) => ({ kind: "hash", key }));

it("sends again the entries that failed inside a successful batch", async () => {
  const queue = new SqsQueue(await sqs.createQueue(), dropping(1));
  await queue.send(jobs);
  expect(await queue.backlog()).toBe(3);
});

it("throws when an entry keeps failing", async () => {
  await expect(new SqsQueue(await sqs.createQueue(), dropping(99)).send(jobs)).rejects.toThrow("try later");
});

it("refuses a queue that is not FIFO", () => {
  expect(() => new SqsQueue(`${sqs.endpoint}/0/jobs`)).toThrow("not a FIFO queue");
});

it("leaves a job that is given up to the dead-letter queue, and takes it back when asked", async () => {
  const queue = new SqsQueue(await sqs.createRetryingQueue(2), sqs.client(), {
    attempts: 9,
    firstDelayMs: 0,
  });
  await queue.send(jobs.slice(0, 1));
  const controller = new AbortController();
  const attempts = [];
  const done = queue.consume(async (_, last) => {
    attempts.push(last);
    throw new Error("no");
  }, controller.signal);
  await vi.waitFor(async () => expect(await queue.deadLetters()).toBe(1), { timeout: 60_000 });
  controller.abort();
  await done;
  expect(attempts).toEqual([false, true]);
  expect([await queue.deadLetters(), await queue.redrive()]).toEqual([1, 1]);
  expect([await queue.deadLetters(), await queue.backlog()]).toEqual([0, 1]);
});
