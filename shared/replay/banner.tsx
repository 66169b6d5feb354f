import type { Handler } from "hono";
import { howFar } from "../formats/time-distance.ts";
import { parseTime } from "../formats/timestamp.ts";
import { capturePath, crawlPath, historyPath, viewerPath } from "../model/addresses.ts";
import { isError } from "../model/capture-kinds.ts";
import type { Capture } from "../model/documents.ts";
import { resultOf } from "../model/fixity-event.ts";
import { PLAYER } from "../model/replay-protocol.ts";
import { Brand, useSite, useTitle } from "../web/layout.tsx";
import { marksOn, Tags } from "../web/marks.tsx";
import { CollectionLink, NameLink, Url } from "../web/parts.tsx";
import { findShown, type Shown } from "../web/shown.ts";
import type { SiteEnv } from "../web/site.ts";
import { captureTime, crawlTitle, moment } from "../web/wording.ts";
import { type CaptureView, captureViewOf } from "./capture-view.ts";

export function titleOf({ capture, page }: Shown): string {
  return `${page?.title || capture.url} (archived copy)`;
}

/** browser/banner.ts replaces its parts as the reader follows links, and fills in the list of the page's parts. */
export function Banner(view: CaptureView) {
  const { capture, crawl, page, previous, next, form, replays, asked } = view;
  const site = useSite();
  const portal = form === "view" ? site.portalUrl : "";
  const step = (to?: Capture) => to && portal + capturePath(to, form === "text" ? "text" : "web");
  const marks = [
    isError(capture.status) && `Status ${capture.status}`,
    ...marksOn(site, { ...page, ...capture }),
    resultOf(crawl) === "MODIFIED" && "Its file has changed since it arrived",
  ].filter((mark) => typeof mark === "string");
  return (
    <header
      class="banner"
      data-title={useTitle(titleOf(view))}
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
            Crawl <NameLink href={portal + crawlPath(crawl.id)} name={crawlTitle(crawl)} /> in{" "}
            <CollectionLink id={crawl.collection} portal={portal} />
          </span>{" "}
          <span id="marks">
            <Tags of={marks} />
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

/** The banner for the page that a frame has moved to. Its facts come from the index, not from the archived page. */
export const bannerRoute =
  (form: "web" | "view"): Handler<SiteEnv> =>
  async (c) => {
    const { url = "", at, ts = "", crawl } = c.req.query();
    const { timestamp } = parseTime(ts);
    const find = (url: string) => findShown(c.var, { url, timestamp, crawl });
    const [loaded, drawn] = await Promise.all([find(url), at ? find(at) : undefined]);
    // `at` is an address that the page's scripts have set. If the crawl has that page, a reload would show it.
    const isOwnPage =
      drawn?.page && !drawn.lack && drawn.crawl.id === crawl && drawn.capture.key !== loaded?.capture.key;
    const shown = isOwnPage ? drawn : loaded;
    return shown ? c.render(<Banner {...(await captureViewOf(c.var, shown, form))} />) : c.notFound();
  };
