import { type Crawl, fileNameOf } from "../../catalog/crawl.ts";
import type { CollectionTotals } from "../../search/search-index.ts";
import { collectionPath, crawlPath } from "../../web/addresses.ts";
import { searchPath } from "../search-state.ts";
import { counted, crawlTitle, fileSize, period } from "../wording.ts";
import { StatusTag } from "./crawl-state.tsx";
import { Layout } from "./layout.tsx";
import { Pagination } from "./pagination.tsx";
import { AccessTag, Figures, useCollection, yearsOf } from "./parts.tsx";
import { SearchForm } from "./search-form.tsx";

interface Props {
  totals: CollectionTotals;
  crawls: Crawl[];
  page: number;
  last: number;
}

export function Collection({ totals, crawls, page, last }: Props) {
  const { id } = totals;
  const { title, description } = useCollection(id);
  const filters = { collection: [id] };
  return (
    <Layout title={page > 1 ? `${title}, page ${page}` : title} sheet="records">
      <div class="band">
        <div class="bounded">
          <p class="kind">
            Collection <AccessTag id={id} />
          </p>
          <h1>
            <bdi>{title}</bdi>
          </h1>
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
        </div>
      </div>
      <section class="bounded">
        <div class="section-head">
          <h2>{counted(totals.crawls, "crawl")}</h2>
          {totals.pages > 0 && <a href={searchPath({ filters })}>Browse all pages</a>}
        </div>
        <ul class="rows">
          {crawls.map((crawl) => (
            <CrawlRow crawl={crawl} />
          ))}
        </ul>
        <Pagination page={page} last={last} pathOf={(n) => collectionPath(id, n)} />
      </section>
    </Layout>
  );
}

function CrawlRow({ crawl }: { crawl: Crawl }) {
  return (
    <li>
      <h3>
        <a href={crawlPath(crawl.id)}>
          <bdi>{crawlTitle(crawl)}</bdi>
        </a>
      </h3>
      <div class="meta">
        <StatusTag crawl={crawl} />
        {crawl.span && <span>{period(crawl.span)}</span>}
        {crawl.status === "indexed" && <span>{counted(crawl.pages, "page")}</span>}
        <span>{fileSize(crawl.source.size)}</span>
        {crawlTitle(crawl) !== fileNameOf(crawl) && <bdi>{fileNameOf(crawl)}</bdi>}
      </div>
    </li>
  );
}
