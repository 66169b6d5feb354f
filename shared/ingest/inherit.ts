import type { LostCrawl } from "../catalog/catalog.ts";
import type { Parts } from "../crawls/carrel.ts";
import { announceRules } from "../crawls/rules.ts";
import { AWAITING_REVIEW } from "../model/actions.ts";
import type { Crawl } from "../model/crawl.ts";

/** Copying or moving a file out of a private collection does not publish it. Only a curator does. */
export async function inheritHolds(
  { catalog, index }: Parts<"catalog" | "index">,
  crawl: Crawl,
  duplicates: (Crawl | LostCrawl)[],
  arrives: boolean,
): Promise<void> {
  if (duplicates.length === 0 && !arrives) return;
  const { collections, holds, refiled } = await catalog.curation();
  const holders = new Set<string>();
  for (const duplicate of duplicates) {
    const collection = refiled.get(duplicate.id) ?? duplicate.collection;
    // Had its record not been lost, a refiled crawl would have stayed in the collection that a curator chose.
    const wouldStay = "hadKey" in duplicate && refiled.has(duplicate.id);
    if (collection && (wouldStay || collections.get(collection)?.access === "private"))
      holders.add(collection);
    for (const heldBy of holds.get(duplicate.id) ?? []) holders.add(heldBy);
  }
  if (arrives && collections.get(crawl.collection)?.holdNew) holders.add(AWAITING_REVIEW);
  for (const settled of [crawl.collection, ...(holds.get(crawl.id) ?? [])]) holders.delete(settled);
  for (const heldBy of holders)
    await catalog.record({ kind: "hold-crawl", crawl: crawl.id, heldBy }, "ingest");
  // Every reader must know of the hold before there is anything to see.
  if (holders.size > 0 || holds.has(crawl.id)) await announceRules({ catalog, index });
}
