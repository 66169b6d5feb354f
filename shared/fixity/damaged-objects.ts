import { isDamaged } from "../catalog/damage.ts";
import type { Parts } from "../crawls/carrel.ts";
import type { FixityProblems } from "../model/audit-summary.ts";
import { readJson } from "../storage/read-json.ts";

/** Only a backup reads the whole catalog, so it leaves word of the damage that it met. */
const DAMAGED = "damaged-objects.json";

export function noteDamaged({ derived }: Parts<"derived">, keys: string[]): Promise<void> {
  return keys.length > 0 ? derived.put(DAMAGED, JSON.stringify(keys)) : derived.deleteAll(DAMAGED);
}

/** Those that are still damaged, but for crawls' records, which every audit reads for itself. */
export async function damagedObjects({
  catalog,
  derived,
}: Parts<"catalog" | "derived">): Promise<FixityProblems["failing"]> {
  const failing: FixityProblems["failing"] = [];
  for (const key of (await readJson<string[]>(derived, DAMAGED)) ?? [])
    if (!key.startsWith("crawls/") && isDamaged(key, await catalog.store.get(key)))
      failing.push({ crawl: "catalog", key: `catalog/${key}`, problem: "damaged record" });
  return failing;
}
