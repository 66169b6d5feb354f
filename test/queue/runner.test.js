import { afterEach, beforeEach, expect, it, vi } from "vitest";
import * as z from "zod";
import { JOB_KINDS } from "../../shared/app/run-job.ts";
import { ObjectChangedError } from "../../shared/base/errors.ts";
import { FanOut } from "../../shared/crawls/jobs/fan-out.ts";
import { ofKey, ofKind } from "../../shared/crawls/jobs/kind.ts";
import { takeTurn } from "../../shared/crawls/jobs/runner.ts";
import { about } from "../operations/archives.js";
import { testHome } from "../support/home.js";

let home;
beforeEach(async () => {
  home = await testHome();
});
afterEach(() => {
  vi.useRealTimers();
  return home.close();
});

/** Runs jobs to their end with these kinds added to the list, and gives the number of turns. */
async function run(kinds, jobs, deadline = Number.POSITIVE_INFINITY) {
  const parts = { ...home.carrel, jobKinds: [...JOB_KINDS, ...kinds] };
  home.jobs.push(...jobs);
  let turns = 0;
  for (; home.jobs.length > 0; turns++) {
    const next = await takeTurn(parts, home.jobs.shift(), { deadline });
    if (next) home.jobs.push(next);
  }
  return turns;
}

const leftIn = async (folder) => {
  const keys = [];
  for await (const { key } of home.carrel.derived.list(folder)) keys.push(key);
  return keys;
};

const counter = (visit) => ({
  kind: "count",
  schema: ofKey({ to: z.int() }),
  async steps(_, { to }, turn) {
    const cursor = await turn.resume({ folder: "count/" }, { next: 0 });
    while (cursor.next < to) {
      visit(cursor.next++);
      await turn.step();
    }
    return "done";
  },
});
const COUNT = { kind: "count", key: "c/a.wacz", to: 4 };

it("goes on from a job's cursor after each deadline, and deletes it at the end", async () => {
  const seen = [];
  expect(await run([counter((n) => seen.push(n))], [COUNT], 0)).toBe(5);
  expect([seen, await leftIn("count/")]).toEqual([[0, 1, 2, 3], []]);
});

it("goes on from the last checkpoint after a fault", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const seen = [];
  const kind = counter((n) => {
    if (n === 1) vi.advanceTimersByTime(31_000);
    if (seen.push(n) === 4) throw new Error("the disk failed");
  });
  await expect(run([kind], [COUNT])).rejects.toThrow("the disk failed");
  await run([kind], [COUNT]);
  expect(seen).toEqual([0, 1, 2, 3, 2, 3]);
});

it("drops the work on a file that has changed, and has the file ingested", async () => {
  const parts = { ...home.carrel, jobKinds: [counter((n) => n === 1 && changed())] };
  const changed = () => {
    throw new ObjectChangedError("replaced");
  };
  const second = await takeTurn(parts, COUNT, { deadline: 0 });
  expect(await takeTurn(parts, second, { deadline: 0 })).toEqual({ kind: "ingest", key: COUNT.key, hop: 2 });
  expect(await leftIn("count/")).toEqual([]);
});

it("refuses a job of no known kind, or one that does not fit its schema", async () => {
  await expect(run([], [COUNT])).rejects.toThrow("no such kind of job");
  await expect(run([counter()], [{ ...COUNT, to: "four" }])).rejects.toThrow("expected number");
});

it("queues a new kind of job when a crawl has been read, and at a sweep, if it says that it is due", async () => {
  const steps = vi.fn(({ derived }, { key }) => derived.put(`notes/${key}`, "made").then(() => "done"));
  const isDue = async ({ source }, { hasDerived }) => !(await hasDerived(`notes/${source.key}`));
  const kinds = [{ kind: "note", schema: ofKey({}), isDue, steps }];
  await home.drop("c/a.wacz", about("a"));
  await run(kinds, []);
  await run(kinds, [{ kind: "sweep" }]);
  expect(steps).toHaveBeenCalledTimes(1);
  await home.carrel.derived.deleteAll("notes/");
  await run(kinds, [{ kind: "sweep" }]);
  expect(steps).toHaveBeenCalledTimes(2);
});

it("fans a job out a batch at a time, does each part once, and joins after the last", async () => {
  const ids = Array.from({ length: 130 }, (_, i) => `p${i}`);
  const log = [];
  const whole = {
    kind: "whole",
    schema: ofKind({}),
    async steps({ derived, queue }) {
      const jobFor = async (key) => ({ kind: "piece", key });
      const parts = { ids, jobFor, join: { kind: "whole" }, resend: false };
      if (await new FanOut(derived, "whole/").advance(queue, parts)) log.push("joined");
      expect(home.jobs.length).toBeLessThanOrEqual(101);
      return "done";
    },
  };
  const piece = { kind: "piece", schema: ofKey({}), steps: async (_, { key }) => log.push(key) && "done" };
  await run([whole, piece], [{ kind: "whole" }, { kind: "whole" }]);
  expect(log).toEqual([...ids, "joined"]);
});

it("lets a turn gain as much time as it took to find its place again", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const seen = [];
  const kind = counter((n) => seen.push(n) && vi.advanceTimersByTime(n === 1 ? 3000 : 1000));
  const parts = { ...home.carrel, jobKinds: [kind] };
  const second = await takeTurn(parts, { ...COUNT, to: 9 }, { deadline: 0 });
  await takeTurn(parts, second, { deadline: Date.now() + 500 });
  expect(seen).toEqual([0, 1, 2, 3, 4]);
});
