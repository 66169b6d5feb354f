import { originOf } from "../catalog/origin.ts";
import type { Parts } from "../crawls/carrel.ts";
import { revisitJobsFor } from "../crawls/dependents.ts";
import type { Crawl } from "../model/crawl.ts";

/** Runs `holdNeededCopies` both ways for a crawl that was just admitted, as its duplicate may be arriving at the same time. */
export async function holdAmongCopies(
  carrel: Parts<"catalog" | "index" | "queue">,
  crawl: Crawl,
): Promise<void> {
  const duplicates = (await carrel.catalog.crawlsLike(crawl.fingerprint)).filter(({ id }) => id !== crawl.id);
  for (const duplicate of duplicates) {
    await holdNeededCopies(carrel, crawl, [duplicate]);
    await holdNeededCopies(carrel, duplicate, [crawl]);
  }
}

/**
 * Holds the duplicates that were imported only because another crawl needs them, when the same file arrives in a
 * private collection or is itself held. No curator chose to show those copies. Gives the crawls that it has held.
 */
export async function holdNeededCopies(
  { catalog, index, queue }: Parts<"catalog" | "index" | "queue">,
  arriving: Crawl | Pick<Crawl, "collection">,
  duplicates: Crawl[],
): Promise<Crawl[]> {
  if (duplicates.length === 0) return [];
  const { collections, holds } = await catalog.curation();
  const { collection } = arriving;
  const isNeeded = async (crawl: Crawl) => Boolean((await originOf(catalog, crawl))?.neededBy);
  const holders = new Set("id" in arriving && !(await isNeeded(arriving)) ? holds.get(arriving.id) : []);
  if (collections.get(collection)?.access === "private") holders.add(collection);
  const held: Crawl[] = [];
  for (const duplicate of duplicates) {
    const fresh = [...holders].filter(
      (by) => by !== duplicate.collection && !holds.get(duplicate.id)?.includes(by),
    );
    if (fresh.length === 0 || !(await isNeeded(duplicate))) continue;
    for (const heldBy of fresh)
      await catalog.record({ kind: "hold-crawl", crawl: duplicate.id, heldBy }, "ingest");
    // Revisits in other crawls must stop showing the held crawl's text.
    await queue.send(await revisitJobsFor(index, duplicate));
    held.push(duplicate);
  }
  return held;
}
