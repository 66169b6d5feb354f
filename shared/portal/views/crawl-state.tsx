import { english } from "../../base/messages.ts";
import type { ReplayState } from "../../copies/replay-state.ts";
import type { Crawl, CrawlStatus } from "../../model/crawl.ts";
import { resultOf } from "../../model/fixity-event.ts";
import { useSite } from "../../web/layout.tsx";
import { Notice } from "../../web/parts.tsx";

const STATES: Record<Exclude<CrawlStatus, "indexed">, { tag: string; title: string; detail: string }> = {
  queued: {
    tag: "Waiting",
    title: "This crawl is waiting to be indexed.",
    detail: "Its pages can be searched and replayed once that is done.",
  },
  indexing: {
    tag: "Being indexed",
    title: "This crawl is being indexed.",
    detail: "Its pages can be replayed once that is done.",
  },
  failed: {
    tag: "Failed",
    title: "This crawl could not be indexed.",
    detail: "Its file is kept, but cannot be replayed here.",
  },
  missing: {
    tag: "Missing",
    title: "This crawl’s file is no longer in the archive.",
    detail: "The record is kept, but its pages cannot be searched or replayed.",
  },
};

export function StatusTag({ crawl }: { crawl: Crawl }) {
  return crawl.status === "indexed" ? null : <span class="tag">{STATES[crawl.status].tag}</span>;
}

/** Why a crawl cannot be replayed, if it cannot. */
export function CrawlState({ crawl, replay }: { crawl: Crawl; replay: ReplayState }) {
  const { audience } = useSite();
  if (crawl.status !== "indexed") {
    const { title, detail } = STATES[crawl.status];
    // A cause may name the server's buckets and paths.
    const cause = crawl.status === "failed" && audience !== "public" && english(crawl.error?.message ?? "");
    return (
      <Notice title={title}>
        {detail} {crawl.error?.passing && "Indexing will be tried again."}
        {cause && (
          <p>
            Cause: <bdi>{cause}</bdi>
          </p>
        )}
      </Notice>
    );
  }
  if (resultOf(crawl) === "MODIFIED") {
    return (
      <Notice title="This crawl’s file has changed since it arrived.">
        What it shows may not be what was captured. Its fixity history, below, says more.
      </Notice>
    );
  }
  if (replay.state === "preparing") {
    return (
      <Notice title="This crawl is being prepared for replay.">
        Its text can be searched and read meanwhile. Try again in a few minutes.
      </Notice>
    );
  }
  if (replay.state !== "impossible") return null;
  return (
    <Notice title="This crawl cannot be replayed.">
      {crawl.pages > 0 && "The text of its pages can still be searched and read."}
      <p>
        Reason: <bdi>{english(replay.reason ?? "unknown")}</bdi>
      </p>
    </Notice>
  );
}
