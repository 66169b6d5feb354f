import * as z from "zod";
import { damageOf } from "../catalog/damage.ts";
import type { Parts } from "../crawls/carrel.ts";
import { FanOut } from "../crawls/jobs/fan-out.ts";
import { hex, type JobKind, ofKind } from "../crawls/jobs/kind.ts";
import type { Job, Verdict } from "../model/job.ts";
import { EVERYTHING } from "../model/scope.ts";
import { readAllJson, readJson } from "../storage/read-json.ts";
import { type Carried, carriedFolder, LAST, type ReindexResult, reindexFolder } from "./reindex-state.ts";
import { replaceOutdatedIndex } from "./set-up.ts";

const schema = ofKind({
  generation: hex.optional(),
  shards: z.int().min(1).optional(),
  cancel: z.boolean().optional(),
});

declare module "../model/job.ts" {
  interface JobKinds {
    reindex: z.infer<typeof schema>;
  }
}

/** Builds the index's next generation by a rebuild job for each crawl, and then switches to it. */
export const reindexJob: JobKind<"reindex"> = {
  kind: "reindex",
  schema,
  atSweep: replaceOutdatedIndex,
  async steps(carrel, job) {
    const { catalog, derived, index, queue } = carrel;
    if (job.cancel) return cancelRebuild(carrel);
    // A generation that did not fit would stop all ingest. The command and the doctor say why it has not begun.
    if (!job.generation && !(await index.nextGeneration()) && (await index.obstacleToRebuild()))
      return "done";
    const generation = job.generation ?? (await index.beginGeneration(job.shards));
    if (generation !== (await index.nextGeneration())) return tidyUp(carrel, generation);

    const join = { kind: "reindex", generation } as const;
    const jobFor = async (crawl: string) =>
      ({ kind: "rebuild", generation, crawl, key: await keyOf(carrel, crawl) }) as const;
    const parts = { ids: await catalog.crawlIds(), jobFor, join, resend: !job.generation };
    if (!(await new FanOut(derived, reindexFolder(generation)).advance(queue, parts))) return "done";
    // Only a job that names the generation can tidy up after being killed in the switch.
    if (!job.generation) return join;
    await index.next.refresh();
    await index.switchGeneration();
    return tidyUp(carrel, generation);
  },
};

async function keyOf({ catalog, index }: Parts<"catalog" | "index">, id: string): Promise<string> {
  const crawl = await catalog.crawl(id).catch(damageOf);
  if (!crawl) throw new Error(`crawls/${id}.json in ${catalog.store.location} is no crawl's record`);
  const known = typeof crawl === "string" ? await index.crawl(EVERYTHING, id) : crawl;
  return known?.source.key ?? `catalog/crawls/${id}.json`;
}

/** The jobs that are still queued find their generation gone, and end. */
export async function cancelRebuild({ derived, index }: Parts<"derived" | "index">): Promise<Verdict> {
  const generation = await index.nextGeneration();
  await index.cancelGeneration();
  if (generation) await derived.deleteAll(reindexFolder(generation));
  return "done";
}

async function tidyUp(carrel: Parts<"derived" | "index" | "queue">, generation: string): Promise<Verdict> {
  const { derived, index, queue } = carrel;
  // If the fan-out has not finished, this generation was lost before any switch.
  if (await new FanOut(derived, reindexFolder(generation)).isJoined()) {
    const jobs: Job[] = [{ kind: "sweep" }];
    let crawls = 0;
    for await (const { dependsOn, source } of index.eachCrawl(EVERYTHING)) {
      crawls++;
      if (dependsOn.length > 0) jobs.push({ kind: "revisits", key: source.key });
    }
    const carried = await readAllJson<Carried>(derived, carriedFolder(generation));
    const outcome: ReindexResult = { generation, at: new Date().toISOString(), crawls, carried };
    await queue.send(jobs);
    if ((await readJson<ReindexResult>(derived, LAST))?.generation !== outcome.generation)
      await derived.put(LAST, JSON.stringify(outcome));
  }
  await derived.deleteAll(reindexFolder(generation));
  return "done";
}
