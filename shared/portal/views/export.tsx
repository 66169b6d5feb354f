import { Layout } from "../../web/layout.tsx";
import { Band, Notice } from "../../web/parts.tsx";
import { type ExportPlace, exportPath, type SearchState, searchPath } from "../../web/search-state.ts";
import { counted, number } from "../../web/wording.ts";

interface Props {
  state: SearchState;
  total: number;
  hints: string[];
  place: ExportPlace;
  /** The number of this part's last row. */
  last: number;
  next?: ExportPlace;
}

export function Export({ state, total, hints, place, last, next }: Props) {
  const subject = state.q.trim() ? `Search for ${state.q}` : "All pages";
  const inParts = Boolean(next ?? place.after);
  return (
    <Layout title={`Export: ${subject}`} sheet="records">
      <Band kind="Export" title={subject}>
        <p class="lead">
          {counted(total, "capture")}, {state.sort === "newest" ? "newest" : "oldest"} first.{" "}
          <a href={searchPath(state)}>Back to the results</a>
        </p>
        {hints.map((hint) => (
          <p>{hint}</p>
        ))}
      </Band>
      <section class="bounded prose">
        <h2>
          {inParts
            ? `Rows ${number(place.row)} to ${number(last)} of ${number(total)}`
            : "All rows in one file"}
        </h2>
        <p>
          Each row is one capture, with its URL, time, title, description, author, type, language, HTTP
          status, collection, crawl and a link to it here.
        </p>
        <p class="actions">
          <a class="button" href={exportPath(state, place, "csv")} rel="nofollow">
            Download CSV
          </a>
          <a class="button quiet" href={exportPath(state, place, "jsonl")} rel="nofollow">
            Download JSON Lines
          </a>
        </p>
        {next && (
          <Notice title="This export comes in parts.">
            Download this one, then{" "}
            <a href={exportPath(state, next)} rel="next nofollow">
              go on to the next part
            </a>
            .
          </Notice>
        )}
        {inParts && !next && <Notice title="This is the last part." />}
      </section>
    </Layout>
  );
}
