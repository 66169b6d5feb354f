import { type ReplayState, replayState } from "../copies/replay-state.ts";
import { type Neighbours, neighboursOf, type Shown } from "../web/shown.ts";
import type { SiteEnv } from "../web/site.ts";

/** All that stands in and below a banner. */
export interface Reading extends Shown, Neighbours {
  /** `view` is replay under the replay host's own banner. */
  form: "web" | "view" | "text";
  replay: ReplayState;
  replays: boolean;
  /** The time that the reader's link named, if the capture is of another second. */
  asked?: string;
}

export function isOtherSecond(a: string, b: string): boolean {
  return a.slice(0, 19) !== b.slice(0, 19);
}

export async function readingOf(
  { holdings, scope }: SiteEnv["Variables"],
  shown: Shown,
  form: Reading["form"],
  asked = shown.capture.timestamp,
): Promise<Reading> {
  const { capture, crawl, lack } = shown;
  const [neighbours, replay] = await Promise.all([
    neighboursOf(holdings.index, scope, capture),
    replayState(holdings, crawl, capture),
  ]);
  return {
    ...shown,
    ...neighbours,
    form,
    replay,
    replays: !lack && replay.state === "ready",
    asked: isOtherSecond(asked, capture.timestamp) ? asked : undefined,
  };
}
