import { type Message, msg } from "../base/messages.ts";
import type { Parts } from "../crawls/carrel.ts";
import { copyKeys, needsCopy } from "../model/access-copy.ts";
import type { Crawl } from "../model/crawl.ts";
import type { Capture } from "../model/documents.ts";
import { readJson } from "../storage/read-json.ts";

export interface ReplayState {
  state: "ready" | "preparing" | "impossible";
  /** Why it is impossible. */
  reason?: Message;
}

const READY: ReplayState = { state: "ready" };
const impossible = (reason?: Message): ReplayState => ({ state: "impossible", reason });

/** Whether a crawl can be replayed yet or, if it is given, one capture of it. */
export async function replayState(
  holdings: Parts<"derived">,
  crawl: Crawl,
  capture?: Capture,
): Promise<ReplayState> {
  if (crawl.status !== "indexed") return impossible(msg("replay-not-indexed"));
  if (capture?.record) return "start" in capture.record ? READY : impossible(msg("replay-rebuilding"));
  if (capture ? !capture.recordLost : needsCopy(crawl)) return copyState(holdings, crawl);
  if (crawl.withheld && crawl.captures === 0) return impossible(msg("replay-withdrawn"));
  const { possible = true, reason } = crawl.receipt?.replay ?? {};
  if (!possible) return impossible(reason);
  return crawl.captures > 0 ? READY : impossible(msg("replay-no-capture"));
}

async function copyState({ derived }: Parts<"derived">, crawl: Crawl): Promise<ReplayState> {
  const keys = copyKeys(crawl);
  if (await derived.head(keys.file)) return READY;
  const refusal = await readJson<Message>(derived, keys.refusal);
  return refusal ? impossible(refusal) : { state: "preparing" };
}
