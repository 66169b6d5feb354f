import { number } from "../wording.ts";
import { Banner, type Shown, titleOf } from "./banner.tsx";
import { CrawlState } from "./crawl-state.tsx";
import { Document } from "./layout.tsx";
import { Notice } from "./parts.tsx";

/** Escaped, this many still fit in a Lambda's reply. */
const MOST_CHARACTERS = 500_000;

/** A capture's indexed text, for readers without scripts and for crawls that cannot be replayed. */
export function PageText(shown: Shown) {
  const { page, crawl } = shown;
  const text = page?.text ?? "";
  return (
    <Document title={titleOf(shown)} sheet="capture">
      <Banner {...shown} form="text" />
      <main class="transcript">
        <CrawlState crawl={crawl} />
        <article lang={page?.language || undefined}>
          {page?.title && <h2 dir="auto">{page.title}</h2>}
          {text
            .slice(0, MOST_CHARACTERS)
            .split("\n")
            .map((block) => block && <p dir="auto">{block}</p>)}
        </article>
        {!text && <Notice title="No text was indexed for this capture." />}
        {text.length > MOST_CHARACTERS && (
          <Notice title="The text goes on.">
            Only the first {number(MOST_CHARACTERS)} characters are shown.
          </Notice>
        )}
      </main>
    </Document>
  );
}
