import type { Capture } from "../../search/documents.ts";
import { capturePath, crawlPath, historyPath } from "../../web/addresses.ts";
import { captureTime, counted, moment } from "../wording.ts";
import { Layout } from "./layout.tsx";
import { CollectionLink, Url } from "./parts.tsx";

interface Props {
  url: string;
  /** Latest first. */
  captures: Capture[];
  until?: string;
  /** The time of the first capture that did not fit. */
  earlier?: string;
}

export function History({ url, captures, until, earlier }: Props) {
  const yearOf = ({ timestamp }: Capture) => timestamp.slice(0, 4);
  const shown = captures[0]?.url ?? url;
  return (
    <Layout title={`Captures of ${shown}`} sheet="records">
      <div class="band">
        <div class="bounded">
          <p class="kind">Capture history</p>
          <h1 class="address">
            <Url url={shown} />
          </h1>
          <p class="lead">
            {earlier && "The latest "}
            {counted(captures.length, "capture")}
            {until && ` up to ${moment(until)}`}. {until && <a href={historyPath(url)}>Go to the latest</a>}
          </p>
        </div>
      </div>
      <div class="bounded">
        {[...new Set(captures.map(yearOf))].map((year) => (
          <section class="part">
            <h2>{year}</h2>
            <ul class="rows">
              {captures
                .filter((capture) => yearOf(capture) === year)
                .map((capture) => (
                  <li>
                    <a href={capturePath(capture)}>{captureTime(capture)}</a>
                    <div class="meta">
                      {(capture.status ?? 200) !== 200 && <span class="tag">HTTP {capture.status}</span>}
                      <bdi>
                        {capture.mime === "warc/revisit"
                          ? "Same content as an earlier capture"
                          : capture.mime}
                      </bdi>
                      <CollectionLink id={capture.collection} />
                      <a href={crawlPath(capture.crawl)}>Crawl {capture.crawl}</a>
                      {capture.url !== shown && <Url url={capture.url} />}
                    </div>
                  </li>
                ))}
            </ul>
          </section>
        ))}
        {earlier && (
          <nav class="pagination" aria-label="Pages">
            <a href={historyPath(url, earlier)} rel="next">
              Earlier captures
            </a>
          </nav>
        )}
      </div>
    </Layout>
  );
}
