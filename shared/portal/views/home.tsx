import type { CollectionTotals } from "../../search/search-index.ts";
import { Layout, useSite } from "../../web/layout.tsx";
import { AccessTag } from "../../web/marks.tsx";
import { CollectionLink, Figures, IncompleteNotice, useCollection, yearsOf } from "../../web/parts.tsx";
import { SearchForm } from "../../web/search-form.tsx";
import { counted, fileSize } from "../../web/wording.ts";
import { CollectionThumbnail } from "./thumbnail.tsx";

const alphabet = new Intl.Collator("en", { numeric: true });

export function Home({ collections, incomplete }: { collections: CollectionTotals[]; incomplete: boolean }) {
  const sum = (field: "crawls" | "pages" | "captures" | "bytes") =>
    collections.reduce((total, collection) => total + collection[field], 0);
  const counts = { Pages: sum("pages"), Captures: sum("captures"), Crawls: sum("crawls") };
  const described = collections
    .map((totals) => ({ ...totals, ...useCollection(totals.id) }))
    .sort((a, b) => alphabet.compare(a.title, b.title));
  return (
    <Layout sheet="records">
      <div class="band hero">
        <div class="bounded">
          <h1>Read the web as it was</h1>
          <p class="lead">
            Search the full text of archived pages, then open each one as it looked on the day.
          </p>
          <SearchForm label="Search all collections" />
          {collections.length > 0 && <Figures of={{ ...counts, Size: fileSize(sum("bytes")) }} />}
        </div>
      </div>
      <section class="bounded" id="collections">
        <h2>Collections</h2>
        {incomplete && <IncompleteNotice />}
        {collections.length === 0 ? (
          !incomplete && <Empty />
        ) : (
          <ul class="cards">
            {described.map((collection) => (
              <li>
                <CollectionThumbnail id={collection.id} />
                <h3>
                  <CollectionLink id={collection.id} />
                </h3>
                {collection.description && <p dir="auto">{collection.description}</p>}
                <div class="meta">
                  {collection.span && <span>{yearsOf(collection)}</span>}
                  <span>{counted(collection.pages, "page")}</span>
                  <span>{counted(collection.crawls, "crawl")}</span>
                  <AccessTag id={collection.id} />
                </div>
              </li>
            ))}
          </ul>
        )}
      </section>
    </Layout>
  );
}

function Empty() {
  if (useSite().audience === "public") return <p>No collection has been published yet.</p>;
  return (
    <p>
      Nothing is here yet. Copy a WACZ file into a folder of the archive, or run{" "}
      <code>carrel index FILE --collection NAME</code>.
    </p>
  );
}
