import type { Holdings } from "../carrel.ts";
import { isBareKey } from "../catalog/archive-key.ts";
import type { Crawl } from "../catalog/crawl.ts";
import type { StoredObject } from "../storage/object-store.ts";
import { copyKeys, needsCopy } from "./copy.ts";

export interface ReplayState {
  state: "original" | "copy" | "preparing" | "impossible";
  /** Why the original is not what replays, as a sentence for a reader. */
  reason?: string;
  /** The access copy in `derived/`, if that is what replays. */
  copy?: StoredObject;
}

/** Which file a crawl replays from, if any does yet. */
export async function replayState(holdings: Holdings, crawl: Crawl): Promise<ReplayState> {
  if (crawl.status !== "indexed") return { state: "impossible", reason: "The file is not indexed." };
  const { possible = true, reason } = crawl.receipt?.replay ?? {};
  if (possible) return { state: "original" };
  if (!needsCopy(crawl))
    return {
      state: "impossible",
      reason: isBareKey(crawl.source.key) ? "The file holds no capture." : reason,
    };
  const keys = copyKeys(crawl);
  const copy = await holdings.derived.head(keys.file);
  if (copy) return { state: "copy", reason, copy };
  const refusal = await holdings.derived.get(keys.refusal);
  return refusal ? { state: "impossible", reason: refusal.toString() } : { state: "preparing", reason };
}
