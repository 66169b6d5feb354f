import type { Holdings } from "../carrel.ts";
import { isBareKey } from "../catalog/archive-key.ts";
import type { Crawl } from "../catalog/crawl.ts";
import type { StoredObject } from "../storage/object-store.ts";
import { copyKeys, needsCopy, type Variant, WHOLE } from "./copy.ts";

export interface ReplayState {
  state: "original" | "copy" | "preparing" | "impossible";
  /** Why the original is not what replays, as a sentence for a reader. */
  reason?: string;
  /** The access copy in `derived/`, if that is what replays. */
  copy?: StoredObject;
}

const IN_PART = "Part of this crawl has been withdrawn.";

/** Which file a crawl replays from, if any does yet, for the reader in whose scope its record was read. */
export async function replayState(holdings: Holdings, crawl: Crawl): Promise<ReplayState> {
  if (crawl.status !== "indexed") return { state: "impossible", reason: "The file is not indexed." };
  if (crawl.withheld) {
    const { copy: key } = crawl.withheld;
    if (!key)
      return {
        state: "impossible",
        reason: "Its list of captures is incomplete until it has been indexed again.",
      };
    if (crawl.captures === 0) return { state: "impossible", reason: "All that it holds has been withdrawn." };
    return copyState(holdings, crawl, { key }, IN_PART);
  }
  const { possible = true, reason } = crawl.receipt?.replay ?? {};
  if (possible) return { state: "original" };
  if (!needsCopy(crawl))
    return {
      state: "impossible",
      reason: isBareKey(crawl.source.key) ? "The file holds no capture." : reason,
    };
  return copyState(holdings, crawl, WHOLE, reason);
}

async function copyState(
  holdings: Holdings,
  crawl: Crawl,
  variant: Variant,
  reason?: string,
): Promise<ReplayState> {
  const keys = copyKeys(crawl, variant);
  const copy = await holdings.derived.head(keys.file);
  if (copy) return { state: "copy", reason, copy };
  const refusal = await holdings.derived.get(keys.refusal);
  return refusal ? { state: "impossible", reason: refusal.toString() } : { state: "preparing", reason };
}
