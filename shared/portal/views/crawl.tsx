import type { Child } from "hono/jsx";
import { english } from "../../base/messages.ts";
import type { ReplayState } from "../../copies/replay-state.ts";
import { mayDownload } from "../../crawls/download-offer.ts";
import { hasThumbnail } from "../../crawls/thumbnails.ts";
import { filePath } from "../../model/addresses.ts";
import { type Crawl, fileNameOf } from "../../model/crawl.ts";
import { isLinkKey, NOT_PRESERVED } from "../../model/link-key.ts";
import { Layout, useSite } from "../../web/layout.tsx";
import { InPartMark, StaffMarks } from "../../web/marks.tsx";
import { Band, CaptureLink, CollectionLink, Figures, Markdown, Notice, Part, Url } from "../../web/parts.tsx";
import { searchPath } from "../../web/search-state.ts";
import { crawlTitle, fileSize, period } from "../../web/wording.ts";
import { FileFacts, ProvenanceFacts } from "./crawl-facts.tsx";
import { CrawlFixity } from "./crawl-fixity.tsx";
import { CrawlState } from "./crawl-state.tsx";
import { ReceiptTables } from "./receipt.tsx";
import { CrawlThumbnail } from "./thumbnail.tsx";

export function CrawlPage({ crawl, needs, replay }: { crawl: Crawl; replay: ReplayState; needs: Crawl[] }) {
  const { provenance, receipt, warnings, span } = crawl;
  const { curation } = useSite();
  const note = curation.crawls.get(crawl.id)?.note;
  const captured = span ? period(span) : "Unknown";
  const readable = crawl.status === "indexed";
  return (
    <Layout title={crawlTitle(crawl)} sheet="records">
      <Band
        kind={
          <>
            Crawl in <CollectionLink id={crawl.collection} />
            <StaffMarks of={crawl} /> <InPartMark crawl={crawl} />
          </>
        }
        title={crawlTitle(crawl)}
        picture={hasThumbnail(curation, crawl) && <CrawlThumbnail crawl={crawl} />}
        description={provenance?.description}
      >
        {crawl.withheld === "in part" && replay.state !== "impossible" ? (
          <Notice title="Part of this crawl has been withdrawn.">
            The rest can be searched and replayed. Its file, its receipt and its own description are not
            shown.
          </Notice>
        ) : (
          <CrawlState crawl={crawl} replay={replay} />
        )}
        {isLinkKey(crawl.source.key) && <p>{NOT_PRESERVED}</p>}
        {readable && <Figures of={{ Captured: captured, Pages: crawl.pages, Captures: crawl.captures }} />}
        <p class="actions">
          {readable && (
            <a class="button" href={searchPath({ filters: { crawl: [crawl.id] } })}>
              Browse its pages
            </a>
          )}
          <Download crawl={crawl} />
        </p>
      </Band>
      <div class="bounded">
        {note && (
          <Part title="Curator’s note" note="Added after the crawl was made.">
            <Markdown text={note} />
          </Part>
        )}
        {warnings.length > 0 && (
          <Part title="Warnings" note="Faults found in the file. All that could be read was indexed.">
            <ul class="rows">
              {warnings.map(({ code, message }) => (
                <li>
                  <bdi>{english(message)}</bdi> <code>{code}</code>
                </li>
              ))}
            </ul>
          </Part>
        )}
        {provenance && provenance.seeds.length > 0 && (
          <Part title="Seeds" note="The first pages of the crawl’s own page list.">
            <ul class="rows">
              {provenance.seeds.map(({ url, title }) => (
                <Entry crawl={crawl} url={url} timestamp={span?.from} name={title}>
                  {title && <Url url={url} />}
                </Entry>
              ))}
            </ul>
          </Part>
        )}
        {receipt && receipt.attachments.length > 0 && (
          <Part title="Attachments" note="Files that the capture tool made about a page.">
            <ul class="rows">
              {receipt.attachments.map(({ url, timestamp, mime, page }) => (
                <Entry crawl={crawl} url={url} timestamp={timestamp} name={url.replace(/^file:\/+/, "")}>
                  <bdi>{mime}</bdi>
                  <Url url={page} />
                </Entry>
              ))}
            </ul>
          </Part>
        )}
        <Part title="Provenance" note="What the archive says of itself, and where it says so.">
          <ProvenanceFacts provenance={provenance} />
        </Part>
        <Part title="File" note="What is recorded of the file as it is kept here.">
          <FileFacts crawl={crawl} needs={needs} />
        </Part>
        <CrawlFixity crawl={crawl} />
        {receipt && (
          <Part title="Receipt" note="What was indexed, what was left out, and why.">
            <ReceiptTables crawl={crawl} receipt={receipt} />
          </Part>
        )}
      </div>
    </Layout>
  );
}

function Download({ crawl }: { crawl: Crawl }) {
  const site = useSite();
  if (!mayDownload(site, crawl)) return null;
  const format = /\.(wacz|warc|arc)(\.gz)?$/i.exec(crawl.source.key)?.[1]?.toUpperCase() ?? "file";
  return (
    <a class="button quiet" href={site.replayUrl + filePath(crawl)} download={fileNameOf(crawl)}>
      Download the {format} ({fileSize(crawl.source.size)})
    </a>
  );
}

interface EntryProps {
  crawl: Crawl;
  url: string;
  timestamp?: string;
  name?: string;
  children?: Child;
}

function Entry({ crawl, url, timestamp, name, children }: EntryProps) {
  const label = <bdi>{name?.trim() || url}</bdi>;
  return (
    <li>
      {timestamp && crawl.status === "indexed" ? (
        <CaptureLink to={{ url, timestamp, crawl: crawl.id }}>{label}</CaptureLink>
      ) : (
        label
      )}
      <div class="meta">{children}</div>
    </li>
  );
}
