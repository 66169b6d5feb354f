import { damageOf } from "../catalog/damage.ts";
import type { Carrel } from "../crawls/carrel.ts";
import type { Job, JobOf, Verdict } from "../model/job.ts";
import { EVERYTHING } from "../model/scope.ts";
import { readJson } from "../storage/read-json.ts";
import { type Batch, LAST, type Outcome, Progress } from "./reindex-progress.ts";

/** An upload that comes during a rebuild waits behind no more jobs than this. */
const BATCH = 100;

/**
 * Begins or resumes a rebuild; or, once a batch of crawls is in the next generation, queues another batch or switches.
 * Every job also writes to that generation, so a crawl that is in it stays current.
 */
export async function reindex(carrel: Carrel, job: JobOf<"reindex">): Promise<Verdict> {
  const { catalog, derived, index, queue } = carrel;
  if (job.cancel) return cancelRebuild(carrel);
  // One that did not fit would stop all ingest. The command and the doctor say why it has not begun.
  if (!job.generation && !(await index.nextGeneration()) && (await index.obstacleToRebuild())) return "done";
  const generation = job.generation ?? (await index.beginGeneration(job.shards));
  const progress = new Progress(derived, generation);
  if (generation !== (await index.nextGeneration())) return tidyUp(carrel, progress);

  const done = await progress.done();
  const batch = await progress.batch();
  // Two jobs that end together both report the end of their batch.
  if (job.generation && batch?.sent && batch.ids.some((id) => !done.has(id))) return "done";
  const ids = (await catalog.crawlIds()).filter((id) => !done.has(id)).slice(0, BATCH);
  if (ids.length > 0) {
    const jobs: Job[] = [];
    for (const id of ids) {
      const crawl = await catalog.crawl(id).catch(damageOf);
      if (!crawl) throw new Error(`crawls/${id}.json in ${catalog.store.location} is no crawl's record`);
      const known = typeof crawl === "string" ? await index.crawl(EVERYTHING, id) : crawl;
      jobs.push({
        kind: "rebuild",
        key: known?.source.key ?? `catalog/crawls/${id}.json`,
        crawl: id,
        generation,
      });
    }
    const next: Batch = { ids, sent: false };
    await progress.setBatch(next);
    await queue.send(jobs);
    await progress.setBatch({ ...next, sent: true });
    return "done";
  }
  // Only a job that names the generation can tidy up after being killed in the switch.
  if (!job.generation) return { ...job, generation };
  await progress.setBatch({ ids, sent: true });
  await index.next.refresh();
  await index.switchGeneration();
  return tidyUp(carrel, progress);
}

/** The jobs that are still queued find their generation gone, and end. */
export async function cancelRebuild({ derived, index }: Carrel): Promise<Verdict> {
  const generation = await index.nextGeneration();
  await index.cancelGeneration();
  if (generation) await new Progress(derived, generation).forget();
  return "done";
}

async function tidyUp(carrel: Carrel, progress: Progress): Promise<Verdict> {
  const { derived, index, queue } = carrel;
  // An empty batch is the sign that this generation was switched to, and not lost.
  if ((await progress.batch())?.ids.length === 0) {
    const jobs: Job[] = [{ kind: "sweep" }];
    let crawls = 0;
    for await (const { dependsOn, source } of index.eachCrawl(EVERYTHING)) {
      crawls++;
      if (dependsOn.length > 0) jobs.push({ kind: "revisits", key: source.key });
    }
    const carried = await progress.carried();
    const outcome: Outcome = {
      generation: progress.generation,
      at: new Date().toISOString(),
      crawls,
      carried,
    };
    await queue.send(jobs);
    if ((await readJson<Outcome>(derived, LAST))?.generation !== outcome.generation)
      await derived.put(LAST, JSON.stringify(outcome));
  }
  await progress.forget();
  return "done";
}
