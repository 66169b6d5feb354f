import { english } from "../../base/messages.ts";
import { problemOf } from "../../fixity/summary.ts";
import { barriersTo } from "../../model/visibility.ts";
import { StatusTag } from "../../portal/views/crawl-state.tsx";
import { useSite } from "../../web/layout.tsx";
import { NameLink } from "../../web/parts.tsx";
import { counted, fileSize, moment } from "../../web/wording.ts";
import { editCrawlPath } from "../context.ts";
import type { CrawlWithProgress } from "../holdings.ts";

const MOST_ROWS = 50;

export function CrawlSummary({ crawl }: { crawl: CrawlWithProgress }) {
  const { progress, error, warnings } = crawl;
  const barriers = barriersTo(useSite().curation, crawl).map(({ code }) => code);
  const problem = problemOf(crawl);
  return (
    <>
      <div class="meta">
        <StatusTag crawl={crawl} />
        {barriers.includes("held") && <span class="tag">Held</span>}
        {barriers.includes("restricted") && <span class="tag">Restricted</span>}
        {problem && <span class="tag">Audit: {problem}</span>}
        {(crawl.screening ?? crawl.receipt?.records)?.withCredentials ? (
          <span class="tag">Cookies or credentials</span>
        ) : null}
        {crawl.status === "indexed" && <span>{counted(crawl.pages, "page")}</span>}
        {warnings.length > 0 && <span>{counted(warnings.length, "warning")}</span>}
        <span>{fileSize(crawl.source.size)}</span>
        <span>Added {moment(crawl.added)}</span>
      </div>
      {progress && <progress value={progress.fraction} aria-label={`Indexing ${crawl.source.key}`} />}
      {error && (
        <p>
          <bdi>{english(error.message)}</bdi>
        </p>
      )}
    </>
  );
}

export function CrawlRows({ crawls, none }: { crawls: CrawlWithProgress[]; none?: string }) {
  if (crawls.length === 0) return <p>{none}</p>;
  return (
    <ul class="rows">
      {crawls.slice(0, MOST_ROWS).map((crawl) => (
        <li>
          <NameLink href={editCrawlPath(crawl.id)} name={crawl.source.key} />
          <CrawlSummary crawl={crawl} />
        </li>
      ))}
      {crawls.length > MOST_ROWS && <li>And {counted(crawls.length - MOST_ROWS, "more crawl")}</li>}
    </ul>
  );
}
