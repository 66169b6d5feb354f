import { isDeepStrictEqual } from "node:util";
import { BadInputError, messageOf, ObjectChangedError } from "../base/errors.ts";
import { damageOf } from "../catalog/damage.ts";
import type { Carrel } from "../crawls/carrel.ts";
import { loadWork, saveWork, workFolder } from "../crawls/progress.ts";
import { indexHolds, recordOfReading, save, withRevisits } from "../ingest/commit.ts";
import { type Cursor, noFindings } from "../ingest/cursor.ts";
import { followRedirects } from "../ingest/redirects.ts";
import { REVISIT_WARNINGS } from "../ingest/revisits.ts";
import { runPhases } from "../ingest/run-phases.ts";
import { emptyTally } from "../ingest/tally.ts";
import type { Crawl } from "../model/crawl.ts";
import type { JobOf, Turn, Verdict } from "../model/job.ts";
import { EVERYTHING } from "../model/scope.ts";
import { type Carry, carryOver } from "./carry-over.ts";
import { Progress } from "./reindex-progress.ts";

/** Kept with the crawl's other work files, so that whatever changes the crawl makes this start afresh. */
interface State {
  generation: string;
  /** Set once it is settled that documents are to come from the live generation. */
  carry?: Carry;
  reason?: string;
}

/** Puts one crawl in the next generation. Being a job of the crawl's key, it has the crawl to itself. */
export async function rebuild(carrel: Carrel, job: JobOf<"rebuild">, turn: Turn): Promise<Verdict> {
  const isCancelled = async () => job.generation !== (await carrel.index.nextGeneration());
  if (await isCancelled()) return "done";
  try {
    return await rebuildCrawl(carrel, job, turn);
  } catch (error) {
    if (await isCancelled().catch(() => false)) return "done";
    throw error;
  }
}

async function rebuildCrawl(carrel: Carrel, job: JobOf<"rebuild">, turn: Turn): Promise<Verdict> {
  const { catalog, derived, index, queue } = carrel;
  const { generation, key } = job;
  const progress = new Progress(derived, generation);
  const recorded = await catalog.crawl(job.crawl).catch(damageOf);
  // A crawl whose record is damaged keeps what the live generation has of it.
  const [crawl, reason] =
    typeof recorded === "string" ? [await index.crawl(EVERYTHING, job.crawl), recorded] : [recorded];
  if (crawl && crawl.source.key !== key) return { ...job, key: crawl.source.key };
  if (!(await progress.has(job.crawl))) {
    const state =
      crawl && !crawl.removed ? await fill(carrel, crawl, generation, turn, reason) : { generation, reason };
    if (!state) return "more";
    await progress.add(job.crawl, state.reason ? { crawl: job.crawl, key, reason: state.reason } : undefined);
  }
  if (await progress.batchIsDone()) await queue.send([{ kind: "reindex", generation }]);
  return "done";
}

/** Gives nothing if there is more to do. */
async function fill(
  carrel: Carrel,
  crawl: Crawl,
  generation: string,
  turn: Turn,
  damage?: string,
): Promise<State | undefined> {
  const { derived, index } = carrel;
  const keep = (state: State) => saveWork(carrel, crawl, "rebuild", state);
  // An unfinished ingest's files lie in the same place as those of a rebuild, which reads only indexed crawls.
  const clear = async () => {
    await derived.deleteAll(`${workFolder(crawl)}rebuild`);
    if (crawl.status === "indexed") await derived.deleteAll(`${workFolder(crawl)}ingest/`);
  };
  const begin = async (state: State) => {
    await clear();
    await index.next.dropDocuments(crawl.id);
    await keep(state);
    return state;
  };
  const saved = await loadWork<State>(carrel, crawl, "rebuild");
  let state =
    saved?.generation === generation && (saved.carry || !damage)
      ? saved
      : await begin({
          generation,
          carry: crawl.status === "indexed" && !damage ? undefined : {},
          reason: damage,
        });

  // The earlier attempts may have ended in the worker's death.
  if (!state.carry && turn.lastAttempt)
    state = await begin({ generation, carry: {}, reason: "every attempt to read it failed" });
  let finished = false;
  try {
    finished = !state.carry && (await readAgain(carrel, crawl, turn));
  } catch (error) {
    if (!isLasting(error)) throw error;
    state = await begin({ generation, carry: {}, reason: messageOf(error) });
  }
  if (state.carry) {
    const holds = await indexHolds(carrel, crawl);
    const isEmpty = crawl.status === "missing" || crawl.status === "failed";
    finished = !holds || isEmpty || (await carryOver(index, crawl, state.carry, turn));
    // Without its record, the sweep knows that a crawl is still to be read.
    if (finished) await (holds ? index.next.putCrawl(crawl) : index.next.dropCrawl(crawl.id));
  }
  await (finished ? clear() : keep(state));
  return finished ? state : undefined;
}

async function readAgain(carrel: Carrel, crawl: Crawl, turn: Turn): Promise<boolean> {
  const { index } = carrel;
  await index.disks?.needRoom();
  const beside = { ...carrel, index: index.next };
  const cursor = await runPhases(beside, crawl, turn, await loadWork<Cursor>(carrel, crawl, "ingest/cursor"));
  if (!cursor) return false;
  const read = { ...recordOfReading(crawl, cursor), thumbnail: crawl.thumbnail, screening: crawl.screening };
  const holds = await indexHolds(carrel, crawl);
  const borrows = holds && crawl.dependsOn.length > 0;
  const record = await (borrows
    ? withLiveRevisits(carrel, crawl, read)
    : withRevisits(beside, read, cursor.revisits));
  // What was counted in a generation that has been cancelled meanwhile is not true of the crawl.
  if (!(await index.nextGeneration())) return true;
  if (isDeepStrictEqual(JSON.parse(JSON.stringify(record)), crawl)) await index.next.putCrawl(crawl);
  else await save(holds ? carrel : beside, record);
  return true;
}

/** The originals may not be in the next generation yet. Revisits stay as they are, and are resolved after the switch. */
async function withLiveRevisits(carrel: Carrel, crawl: Crawl, read: Crawl): Promise<Crawl> {
  await carryOver(carrel.index, crawl, { revisit: true }, { deadline: Number.POSITIVE_INFINITY });
  // A redirect that ends at a revisit must name that one's lender, or a rule for the lender would miss it.
  for await (const _ of followRedirects({ ...carrel, index: carrel.index.next }, crawl, {}));
  const tally = crawl.revisitTally ?? emptyTally();
  const { pages, receipt } = await withRevisits(carrel, read, { ...noFindings(), tally });
  const warnings = [
    ...read.warnings,
    ...crawl.warnings.filter(({ code }) => REVISIT_WARNINGS.includes(code)),
  ];
  const { dependsOn, awaited, revisitTally } = crawl;
  return { ...read, pages, receipt, warnings, dependsOn, awaited, revisitTally };
}

/** Whether trying again now cannot help. */
function isLasting(error: unknown): boolean {
  const isCold = ((error as Error).cause as Error | undefined)?.name === "InvalidObjectState";
  return isCold || error instanceof BadInputError || error instanceof ObjectChangedError;
}
