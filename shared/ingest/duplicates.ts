import { type Message, msg } from "../base/messages.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { eventsOf, recordEvent } from "../catalog/fixity-history.ts";
import { loadInventory, saveInventory } from "../catalog/fixity-inventory.ts";
import type { Holdings } from "../crawls/carrel.ts";
import type { Crawl } from "../model/crawl.ts";
import { arrivalOf, baselineOf, type Reading } from "../model/fixity-event.ts";
import { fingerprintOf } from "../storage/fingerprint.ts";

/**
 * Gives a new crawl the baseline of its duplicate, and says whether there was one. A move in a bucket is a copy and
 * then a deletion, and must not make a changed file look like a new deposit.
 */
export async function carryBaseline(catalog: Catalog, crawl: Crawl, found: Reading): Promise<boolean> {
  // Some systems make a file empty, or full of zeros, and then fill it. All such files are alike.
  const read = async (offset: number, length: number) => Buffer.alloc(Math.min(length, found.size - offset));
  if (crawl.fingerprint === (await fingerprintOf({ name: "zeros", size: found.size, read }))) return false;
  const known = [];
  for (const twin of await twinsOf(catalog, crawl)) {
    const events = await eventsOf(catalog, twin);
    const baseline = baselineOf(events);
    const isBetterCopy = found.package === "ok" && twin.sha256 && twin.sha256 !== found.sha256;
    if (baseline && !isBetterCopy) known.push({ twin, baseline, arrival: arrivalOf(events) ?? baseline });
  }
  const original =
    known.find(({ baseline }) => baseline.found.sha256 !== found.sha256) ??
    known.find(({ baseline }) => baseline.type === "accept");
  if (!original) return false;
  const { twin, baseline, arrival } = original;
  const { sha256 } = baseline.found;
  const inventory = await loadInventory(catalog, twin.id, sha256);
  if (inventory) await saveInventory(catalog, crawl.id, sha256, inventory);
  await recordEvent(catalog, crawl, {
    key: arrival.key,
    found: arrival.found,
    type: "baseline",
    result: "OK",
    by: "ingest",
    damage: [],
    copyOf: twin.id,
    note: msg("copy-of", { file: placeOf(twin), at: arrival.at }),
  });
  if (baseline.type === "accept")
    await recordEvent(catalog, crawl, {
      type: "accept",
      key: baseline.key,
      found: baseline.found,
      by: baseline.by,
      note: baseline.note,
      expected: arrival.found.sha256,
    });
  return true;
}

/** Where the bytes of a missing file still are, as a note for its history. */
export async function whereabouts(
  { archive, catalog }: Holdings,
  crawl: Crawl,
): Promise<Message | undefined> {
  for (const twin of await twinsOf(catalog, crawl)) {
    if (await archive.head(twin.source.key).catch(() => undefined))
      return msg("perhaps-moved", { file: placeOf(twin) });
  }
  return undefined;
}

async function twinsOf(catalog: Catalog, { id, fingerprint }: Crawl): Promise<Crawl[]> {
  const alike = await catalog.crawlsLike(fingerprint);
  return alike.filter((twin) => twin.id !== id && twin.fingerprint === fingerprint && !twin.removed);
}

function placeOf({ id, source }: Crawl): Message {
  return msg("file-of-crawl", { key: JSON.stringify(source.key), crawl: id });
}
