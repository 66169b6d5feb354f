import type { Crawl } from "../../catalog/crawl.ts";
import { canReplay } from "../../replay/manifest.ts";
import type { Capture, Page } from "../../search/documents.ts";
import { capturePath, crawlPath, historyPath } from "../../web/addresses.ts";
import { captureTime, crawlTitle } from "../wording.ts";
import { Brand, REPLAYWEBPAGE_SOURCE } from "./layout.tsx";
import { CollectionLink, Url } from "./parts.tsx";

export interface Shown {
  capture: Capture;
  crawl: Crawl;
  /** Absent for a capture that is no page, such as an image. */
  page?: Page;
}

export function titleOf({ capture, page }: Shown): string {
  return `${page?.title || capture.url} (archived copy)`;
}

/** static/banner.js keeps the elements with ids up to date as the reader follows links. */
export function Banner({ capture, crawl, form }: Shown & { form: "web" | "text" }) {
  return (
    <header class="banner">
      <Brand />
      <div class="banner-facts" aria-live="polite">
        <h1 id="address">
          <Url url={capture.url} />
        </h1>
        <p>
          <strong id="when">Archived copy from {captureTime(capture)}</strong>{" "}
          <span>
            Crawl{" "}
            <a href={crawlPath(crawl.id)}>
              <bdi>{crawlTitle(crawl)}</bdi>
            </a>{" "}
            in <CollectionLink id={crawl.collection} />
          </span>
        </p>
      </div>
      <nav aria-label="This capture">
        {!capture.attachedTo && (
          <a id="history" href={historyPath(capture.url)}>
            All captures
          </a>
        )}
        {form === "web" ? (
          <>
            <a id="text" href={capturePath(capture, "text")}>
              Text only
            </a>
            <a class="credit" href={REPLAYWEBPAGE_SOURCE}>
              ReplayWeb.page
            </a>
          </>
        ) : (
          canReplay(crawl) && <a href={capturePath(capture)}>Replay the page</a>
        )}
      </nav>
    </header>
  );
}
