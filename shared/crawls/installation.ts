import { indexIsGone, SetupError } from "../base/errors.ts";
import { randomId } from "../base/ids.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { SearchIndex } from "../search/search-index.ts";

/**
 * Gives catalog and index one installation id, creating the index if need be.
 * The index settles a race between first runs, as the catalog has no conditional writes.
 */
export async function pair(catalog: Catalog, index: SearchIndex): Promise<void> {
  const claim = await index.setUp((await catalog.installation()) ?? randomId(32));
  if (!claim.confirmed && !(await catalog.installation())) {
    // What an earlier installation left would make this one's log look as if it had lost actions.
    await catalog.log.snapshots.clear();
    await catalog.setInstallation(claim.id);
  }
  await refuseStranger(catalog, index, claim.id);
  if (!claim.confirmed) await index.confirm();
}

/** For those who only read. An installation where nothing has run yet passes, and is empty. */
export async function checkPair(catalog: Catalog, index: SearchIndex): Promise<void> {
  const id = await catalog.installation();
  const claim = await index.claim();
  if (claim?.confirmed && claim.id !== id) return refuseStranger(catalog, index, claim.id);
  if (id && !claim) throw indexIsGone(index.location);
}

async function refuseStranger(catalog: Catalog, index: SearchIndex, id: string): Promise<void> {
  const own = await catalog.installation();
  if (own === id) return;
  throw new SetupError(
    `The search index at ${index.location} belongs to installation ${id}, but the catalog at ` +
      `${catalog.store.location} ${own ? `is installation ${own}` : "is empty"}. ` +
      'Put that catalog back, as "carrel catalog restore" does, ' +
      "or delete the index to start again without its access rules.",
  );
}
