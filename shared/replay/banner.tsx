import { howFar } from "../formats/time-distance.ts";
import { capturePath, crawlPath, historyPath, viewerPath } from "../model/addresses.ts";
import { isError } from "../model/capture-kinds.ts";
import type { Capture } from "../model/documents.ts";
import { PLAYER } from "../model/replay-protocol.ts";
import { fileLabels, marksOnShown } from "../web/labels.ts";
import { Brand, useSite, useTitle } from "../web/layout.tsx";
import { Tags } from "../web/marks.tsx";
import { CollectionLink, Url } from "../web/parts.tsx";
import type { Shown } from "../web/shown.ts";
import { captureTime, crawlTitle, moment } from "../web/wording.ts";
import type { Reading } from "./reading.ts";

export function titleOf({ capture, page }: Shown): string {
  return `${page?.title || capture.url} (archived copy)`;
}

/** browser/banner.ts replaces its parts as the reader follows links, and fills in the list of the page's parts. */
export function Banner(reading: Reading) {
  const { capture, crawl, previous, next, form, replays, asked } = reading;
  const site = useSite();
  const portal = form === "view" ? site.portalUrl : "";
  const step = (to?: Capture) => to && portal + capturePath(to, form === "text" ? "text" : "web");
  return (
    <header
      class="banner"
      data-title={useTitle(titleOf(reading))}
      data-address={form === "view" ? viewerPath(capture) : capturePath(capture, form)}
      data-timestamp={capture.timestamp}
      data-portal={portal}
    >
      <Brand portal={portal} />
      <div class="banner-facts" aria-live="polite">
        <h1 id="address">
          <Url url={capture.url} />
        </h1>
        <p>
          <strong id="when">Archived copy from {captureTime(capture)}</strong>{" "}
          <span>
            Crawl{" "}
            <a href={portal + crawlPath(crawl.id)}>
              <bdi>{crawlTitle(crawl)}</bdi>
            </a>{" "}
            in <CollectionLink id={crawl.collection} portal={portal} />
          </span>{" "}
          <span id="marks">
            <Tags
              of={[
                ...(isError(capture.status) ? [`Status ${capture.status}`] : []),
                ...marksOnShown(site, reading),
                ...fileLabels(crawl),
              ]}
            />
          </span>
        </p>
      </div>
      <nav aria-label="This capture">
        <a id="previous" href={step(previous)} rel="prev">
          Previous<span class="unseen"> capture</span>
        </a>
        <a id="history" href={capture.attachedTo ? undefined : portal + historyPath(capture.url)}>
          All captures
        </a>
        <a id="next" href={step(next)} rel="next">
          Next<span class="unseen"> capture</span>
        </a>
        <a id="cite" href={portal + capturePath(capture, "cite")} rel="nofollow">
          Cite
        </a>
        {form === "text" ? (
          replays && <a href={capturePath(capture)}>Replay the page</a>
        ) : (
          <a id="text" href={portal + capturePath(capture, "text")}>
            Text only
          </a>
        )}
      </nav>
      {form !== "text" && (
        <details id="about">
          <summary>
            About<span> this capture</span>
          </summary>
          <div>
            <div id="parts" />
            <p class="credit">
              Replay uses Webrecorder’s wabac.js, under the GNU AGPL.{" "}
              <a href={`${site.replayUrl}${PLAYER}source.txt`}>Source</a>
            </p>
          </div>
        </details>
      )}
      {asked && (
        <p id="nearest">
          There is no capture from {moment(asked)}. This is the nearest, {howFar(capture.timestamp, asked)}.
        </p>
      )}
    </header>
  );
}
