import type { Carrel } from "../crawls/carrel.ts";
import { killedJobs } from "./killed.ts";

/** Queues again every crawl that has failed and every job that was given up, and says how many. It does not wait. */
export async function retryFailed(carrel: Carrel): Promise<{ crawls: number; jobs: number }> {
  const { catalog, queue } = carrel;
  const failed = (await catalog.readableCrawls()).crawls.filter(({ status }) => status === "failed");
  const keys = new Set(
    [...failed.map(({ source }) => source), ...(await killedJobs(carrel))].map(({ key }) => key),
  );
  await queue.send([...keys].map((key) => ({ kind: "retry", key })));
  return { crawls: keys.size, jobs: (await queue.redrive?.()) ?? 0 };
}
