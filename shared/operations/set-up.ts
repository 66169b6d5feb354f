import { messageOf, SetupError } from "../base/errors.ts";
import type { Carrel } from "../crawls/carrel.ts";
import { noteLost, readAfresh } from "../crawls/completeness.ts";
import { pair } from "../crawls/installation.ts";
import { isUnderWay } from "../crawls/life-cycle.ts";
import type { Claim } from "../search/search-index.ts";
import { backupsOf } from "./backup.ts";

/** Pairs, and has an index that was lost filled again. The sweep goes first, so that a crash cannot leave it empty. */
export async function setUpIndex(carrel: Carrel): Promise<void> {
  const { catalog, index, queue } = carrel;
  const claim = await index.claim();
  if (!claim) await refuseLostCatalog(carrel);
  const lost = claim ? [] : (await catalog.readableCrawls()).crawls;
  if (lost.length > 0) {
    await noteLost(
      carrel,
      lost.map(({ id }) => id),
    );
    await queue.send([...lost.filter(isUnderWay).map(readAfresh), { kind: "sweep" }]);
  }
  await pair(catalog, index);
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
