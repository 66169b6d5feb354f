import type { Carrel } from "../crawls/carrel.ts";
import { progressReporter, saveWork, workFolder } from "../crawls/progress.ts";
import { AWAITED, type Crawl } from "../model/crawl.ts";
import type { Turn } from "../model/job.ts";
import { SpillLostError } from "../storage/spill.ts";
import { type Cursor, freshCursor, MisindexedError, PHASES, type Phase, phaseStart } from "./cursor.ts";
import { extract } from "./extract.ts";
import { join } from "./join.ts";
import { list } from "./list.ts";
import { followRedirects } from "./redirects.ts";
import { resolveRevisits } from "./revisits.ts";
import { scan } from "./scan.ts";
import { survey } from "./survey.ts";
import { type Steps, Work } from "./work.ts";

/** A killed job loses no more work than this. */
const CHECKPOINT_MS = 60_000;
const SLOW_START_MS = 250;

/** Each phase, with its words and the part of the progress bar that it fills. */
const STEPS: Record<Exclude<Phase, "commit">, [(work: Work) => Steps, string, number, number]> = {
  survey: [survey, "reading the package", 0, 0.02],
  list: [list, "reading page lists and indexes", 0.02, 0.1],
  scan: [scan, "reading WARCs through", 0.1, 0.15],
  join: [join, "indexing captures", 0.15, 0.25],
  extract: [extract, "indexing pages", 0.25, 0.95],
  revisits: [revisits, "resolving revisits", 0.95, 0.99],
  redirects: [redirects, "following redirects", 0.99, 1],
};

/** Works until the turn's deadline. Gives the cursor if only the commit is left, and saves it if more is. */
export async function runPhases(
  carrel: Carrel,
  crawl: Crawl,
  turn: Turn,
  saved?: Cursor,
): Promise<Cursor | undefined> {
  const work = new Work(carrel, crawl, saved ?? freshCursor(crawl.source.size));
  const { misindexed } = work.cursor;
  try {
    return (await advance(work, turn)) ? work.cursor : undefined;
  } catch (error) {
    if (error instanceof MisindexedError) misindexed.push(error.finding);
    else if (!(error instanceof SpillLostError)) throw error;
  } finally {
    await work.writer.settle();
  }
  const cursor = freshCursor(crawl.source.size, misindexed);
  // The old cursor goes first, so that a kill cannot leave it standing for documents that are gone.
  await carrel.derived.deleteAll(workFolder(crawl));
  await carrel.index.dropDocuments(crawl.id);
  await saveWork(carrel, crawl, "ingest/cursor", cursor);
  return runPhases(carrel, crawl, turn, cursor);
}

async function advance(work: Work, turn: Turn): Promise<boolean> {
  const { carrel, crawl, cursor } = work;
  const report = progressReporter(carrel, crawl);
  let checkpoint = Date.now() + CHECKPOINT_MS;
  while (cursor.phase !== "commit") {
    const [steps, phase, from, to] = STEPS[cursor.phase];
    const began = Date.now();
    let notBefore: number | undefined;
    for await (const done of steps(work)) {
      // A compressed member is unpacked again up to the cursor. A turn must gain at least as much as that costs.
      notBefore ??= Date.now() - began > SLOW_START_MS ? 2 * Date.now() - began : 0;
      await report({ phase, fraction: from + (to - from) * done });
      const deadline = Math.max(turn.deadline, notBefore);
      if (Date.now() < Math.min(deadline, checkpoint)) continue;
      await work.flush();
      await saveWork(carrel, crawl, "ingest/cursor", cursor);
      if (Date.now() >= deadline) return false;
      checkpoint = Date.now() + CHECKPOINT_MS;
    }
    await work.flush();
    cursor.phase = PHASES[PHASES.indexOf(cursor.phase) + 1] as Phase;
    cursor.at = phaseStart();
  }
  return true;
}

async function* revisits(work: Work): Steps {
  const { carrel, crawl, cursor } = work;
  const { index } = carrel;
  if (cursor.at.after === undefined) {
    await index.dropDocuments(crawl.id, crawl.revision);
    // From here on, a crawl that arrives knows to tell this one.
    if (cursor.hasRevisits || cursor.provenance.requires.length > 0) {
      await index.putCrawl({ ...crawl, dependsOn: [AWAITED] });
    }
  }
  if (cursor.hasRevisits) yield* resolveRevisits(carrel, crawl, cursor.revisits, cursor.at);
}

async function* redirects({ carrel, crawl, cursor }: Work): Steps {
  if (cursor.hasRedirectedPages) yield* followRedirects(carrel, crawl, cursor.at);
}
