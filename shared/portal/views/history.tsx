import {
  capturePath,
  captureStamp,
  comparePath,
  crawlPath,
  historyPath,
  urlInPath,
} from "../../model/addresses.ts";
import { Layout } from "../../web/layout.tsx";
import { Band, CollectionLink, IncompleteNotice, Part, Url } from "../../web/parts.tsx";
import { captureTime, counted, moment, period } from "../../web/wording.ts";
import type { Change, Version } from "../changes.ts";
import { anchorOf, Calendar, isChanged } from "./calendar.tsx";

const CHANGES: Record<Change, string> = {
  first: "First capture",
  same: "No change",
  "same-text": "Same text",
  text: "Text changed",
  bytes: "Content changed",
  unknown: "Change unknown",
  redirect: "Redirect",
};
/** So that one wild date cannot fill the page with years. */
const MOST_YEARS = 60;

interface Props {
  url: string;
  /** Latest first. */
  versions: Version[];
  /** Of all the URL's captures, on this page or not. */
  span: { from: string; to: string };
  until?: string;
  /** The time of the first capture that did not fit. */
  earlier?: string;
  incomplete: boolean;
}

const yearOf = ({ capture }: Version) => capture.timestamp.slice(0, 4);

export function History({ url, versions, span, until, earlier, incomplete }: Props) {
  const years = [...new Set(versions.map(yearOf))];
  const comparable = versions.filter(({ change }) => change !== "redirect");
  return (
    <Layout title={`Captures of ${url}`} sheet={["records", "time"]}>
      <Band kind="Capture history" title={url} address>
        <p class="lead">
          {earlier && "The latest "}
          {counted(versions.length, "capture")}
          {until ? ` up to ${moment(until)}` : !earlier && `, ${period(span)}`}, with{" "}
          {counted(versions.filter(isChanged).length, "change")}.{" "}
          {until && <a href={historyPath(url)}>Go to the latest</a>}
        </p>
        {(until || earlier) && <Years url={url} span={span} />}
        {comparable.length > 1 && <CompareForm url={url} versions={comparable} />}
      </Band>
      <div class="bounded">
        {incomplete && <IncompleteNotice />}
        <p class="meta legend" aria-hidden="true">
          <span>
            <span class="day" /> Captured
          </span>
          <span>
            <span class="day changed" /> Changed since the capture before
          </span>
        </p>
        {years.map((year) => {
          const own = versions.filter((version) => yearOf(version) === year);
          return (
            <Part title={year} note={counted(own.length, "capture")}>
              <Calendar versions={own} />
              <ul class="rows">
                {own.map((version) => (
                  <Row url={url} version={version} />
                ))}
              </ul>
            </Part>
          );
        })}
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

function Years({ url, span }: Pick<Props, "url" | "span">) {
  const [first, last] = [Number.parseInt(span.from, 10), Number.parseInt(span.to, 10)];
  return (
    <nav class="pagination" aria-label="Years">
      {Array.from({ length: Math.min(last - first + 1, MOST_YEARS) }, (_, i) => (
        <a href={`/web/${last - i}*/${urlInPath(url)}`}>{last - i}</a>
      ))}
    </nav>
  );
}

function CompareForm({ url, versions }: Pick<Props, "url" | "versions">) {
  const choice = (name: string, label: string, chosen: number) => (
    <div>
      <label for={name}>{label}</label>
      <select id={name} name={name}>
        {versions.map(({ capture }, i) => (
          <option value={captureStamp(capture)} selected={i === chosen}>
            {captureTime(capture)}
          </option>
        ))}
      </select>
    </div>
  );
  return (
    <form class="compare-form" action="/compare">
      <input type="hidden" name="url" value={url} />
      {choice("from", "Earlier capture", versions.length - 1)}
      {choice("to", "Later capture", 0)}
      <button type="submit">Compare</button>
    </form>
  );
}

function Row({ url, version }: { url: string; version: Version }) {
  const { capture, change, before } = version;
  return (
    <li id={anchorOf(version)}>
      <a href={capturePath(capture)}>{captureTime(capture)}</a>
      <div class="meta">
        <span class={isChanged(version) ? "tag" : undefined}>{CHANGES[change]}</span>
        {change === "text" && before && (
          <a href={comparePath(before, capture)} rel="nofollow">
            See what changed
          </a>
        )}
        {(capture.status ?? 200) !== 200 && <span>HTTP {capture.status}</span>}
        {!/^(text\/html|warc\/revisit)$/.test(capture.mime) && <bdi>{capture.mime}</bdi>}
        <CollectionLink id={capture.collection} />
        <a href={crawlPath(capture.crawl)}>Crawl {capture.crawl}</a>
        {capture.url !== url && <Url url={capture.url} />}
      </div>
    </li>
  );
}
