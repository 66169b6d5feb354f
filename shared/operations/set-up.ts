import { messageOf, SetupError } from "../base/errors.ts";
import type { Carrel } from "../crawls/carrel.ts";
import { noteLost, readAfresh } from "../crawls/completeness.ts";
import { checkPair, pair } from "../crawls/installation.ts";
import { isUnderWay } from "../crawls/life-cycle.ts";
import type { Claim } from "../search/search-index.ts";
import { backupsOf } from "./backup.ts";

type IndexParts = Pick<Carrel, "catalog" | "derived" | "index" | "queue">;

/** Pairs, and has an index that was lost filled again. */
export async function setUpIndex(carrel: Carrel): Promise<void> {
  const { catalog, index } = carrel;
  if (!(await index.claim())) {
    await refuseLostCatalog(carrel);
    await askForRefill(carrel);
  }
  await pair(catalog, index);
}

/**
 * Treats an index of another layout as lost. Only a process that runs the jobs may, as a command that is aimed at a
 * stack can be of another version than its worker.
 */
export async function replaceOutdatedIndex(carrel: IndexParts): Promise<void> {
  const { catalog, index } = carrel;
  if (!(await index.isOutdated())) return;
  await checkPair(catalog, index);
  await askForRefill(carrel);
  await index.replaceOutdated();
}

/** Comes before the empty index is made, so that a crash cannot leave that empty and looking complete. */
async function askForRefill(carrel: IndexParts): Promise<void> {
  const { crawls } = await carrel.catalog.readableCrawls();
  if (crawls.length === 0) return;
  await noteLost(
    carrel,
    crawls.map(({ id }) => id),
  );
  await carrel.queue.send([...crawls.filter(isUnderWay).map(readAfresh), { kind: "sweep" }]);
}

export async function refuseLostCatalog(carrel: Carrel): Promise<void> {
  const { backups, catalog } = carrel;
  if ((await catalog.installation()) || (await backupsOf(carrel)).length === 0) return;
  throw new SetupError(
    `The catalog at ${catalog.store.location} is empty, but ${backups?.location} has backups of one. ` +
      'Run "carrel catalog restore", or move the backups away to start again without its access rules.',
  );
}

/** The index's claim, or the fault in asking for it. That is thrown where nothing has run yet, as a setting may be wrong. */
export async function askIndex({ catalog, index }: Carrel): Promise<{ claim?: Claim; fault?: unknown }> {
  try {
    return { claim: await index.claim() };
  } catch (fault) {
    if (!(await catalog.installation())) throw fault;
    return { fault };
  }
}

/** Sets the index up, or says why search is down. What would not mend by itself is thrown. */
export async function setUpUnlessDown(carrel: Carrel): Promise<string | undefined> {
  const { fault } = await askIndex(carrel);
  if (fault && !(fault instanceof SetupError)) return messageOf(fault);
  await setUpIndex(carrel);
}
