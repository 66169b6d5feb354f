import { LRUCache } from "lru-cache";
import type { Holdings } from "../carrel.ts";
import type { Crawl } from "../catalog/crawl.ts";
import { copyKeys } from "./copy.ts";
import { type ReplayState, replayState } from "./replay-state.ts";

const AGAIN_MS = { preparing: 60_000, copy: 24 * 3600_000 };
const asked = new LRUCache<string, true>({ max: 10_000, ttl: AGAIN_MS.preparing });

/**
 * For a visitor who is about to replay a crawl. A copy without withdrawn captures is made only now, and the
 * same job notes that one is still in use, as the sites themselves write nothing.
 */
export async function stateForReplay(holdings: Holdings, crawl: Crawl): Promise<ReplayState> {
  const replay = await replayState(holdings, crawl);
  const { state } = replay;
  const variant = crawl.withheld?.copy;
  if (!variant || (state !== "preparing" && state !== "copy")) return replay;
  const key = `${state} ${holdings.derived.location} ${copyKeys(crawl, { key: variant }).file}`;
  if (!asked.has(key)) {
    await holdings.queue?.send([{ kind: "copy", key: crawl.source.key, filtered: true }]);
    asked.set(key, true, { ttl: AGAIN_MS[state] });
  }
  return replay;
}
