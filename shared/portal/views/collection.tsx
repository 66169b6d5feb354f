import { collectionPath, crawlPath } from "../../model/addresses.ts";
import { type Crawl, fileNameOf } from "../../model/crawl.ts";
import type { CollectionTotals } from "../../search/search-index.ts";
import { Layout } from "../../web/layout.tsx";
import { IncompleteNotice, StaffMarks } from "../../web/marks.tsx";
import { Pagination } from "../../web/pagination.tsx";
import { AccessTag, Band, Fact, Figures, Markdown, Part, useCollection, yearsOf } from "../../web/parts.tsx";
import { SearchForm } from "../../web/search-form.tsx";
import { searchPath } from "../../web/search-state.ts";
import { counted, crawlTitle, fileSize, period } from "../../web/wording.ts";
import { findingAid, type Statement } from "../finding-aid.ts";
import { StatusTag } from "./crawl-state.tsx";
import { CollectionThumbnail, CrawlThumbnail } from "./thumbnail.tsx";

interface Props {
  totals: CollectionTotals;
  crawls: Crawl[];
  page: number;
  last: number;
  incomplete: boolean;
}

export function Collection({ totals, crawls, page, last, incomplete }: Props) {
  const { id } = totals;
  const fields = useCollection(id);
  const { title, description, narrative } = fields;
  const aid = findingAid(fields, totals, crawls);
  const filters = { collection: [id] };
  return (
    <Layout title={page > 1 ? `${title}, page ${page}` : title} sheet="records">
      <Band
        kind={
          <>
            Collection <AccessTag id={id} />
          </>
        }
        title={<bdi>{title}</bdi>}
        picture={<CollectionThumbnail id={id} />}
      >
        {description && (
          <p class="lead" dir="auto">
            {description}
          </p>
        )}
        <SearchForm label="Search this collection" filters={filters} />
        <Figures
          of={{
            Captured: yearsOf(totals) ?? "Unknown",
            Pages: totals.pages,
            Captures: totals.captures,
            Size: fileSize(totals.bytes),
          }}
        />
      </Band>
      <div class="bounded">
        {incomplete && <IncompleteNotice />}
        {page === 1 && (
          <Part title="About" note="Who made this collection, what it covers and how it may be used.">
            <dl class="facts">
              {!description && aid.description.values.length > 0 && (
                <Stated name="Description" {...aid.description} />
              )}
              <Stated name="Creator" {...aid.creator} />
              <Stated name="Dates" {...aid.dates} />
              <Stated name="Rights" {...aid.rights} />
              <Stated name="Subjects" {...aid.subjects} />
            </dl>
            {narrative && <Markdown text={narrative} />}
          </Part>
        )}
        <Part
          title={counted(totals.crawls, "crawl")}
          note={
            <>Latest first. {totals.pages > 0 && <a href={searchPath({ filters })}>Browse all pages</a>}</>
          }
        >
          <ul class="rows pictured">
            {crawls.map((crawl) => (
              <CrawlRow crawl={crawl} />
            ))}
          </ul>
          <Pagination page={page} last={last} pathOf={(n) => collectionPath(id, n)} />
        </Part>
      </div>
    </Layout>
  );
}

function Stated({ name, values, source }: Statement & { name: string }) {
  return (
    <Fact name={name} source={source}>
      {values.join("; ") || undefined}
    </Fact>
  );
}

function CrawlRow({ crawl }: { crawl: Crawl }) {
  return (
    <li>
      <CrawlThumbnail crawl={crawl} />
      <div>
        <h3>
          <a href={crawlPath(crawl.id)}>
            <bdi>{crawlTitle(crawl)}</bdi>
          </a>
        </h3>
        <div class="meta">
          <StatusTag crawl={crawl} />
          <StaffMarks of={crawl} />
          {crawl.span && <span>{period(crawl.span)}</span>}
          {crawl.status === "indexed" && <span>{counted(crawl.pages, "page")}</span>}
          <span>{fileSize(crawl.source.size)}</span>
          {crawlTitle(crawl) !== fileNameOf(crawl) && <bdi>{fileNameOf(crawl)}</bdi>}
        </div>
      </div>
    </li>
  );
}
