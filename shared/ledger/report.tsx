import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import type { Entry } from "./entry.ts";
import type { Ledger } from "./ledger.ts";
import { Arrowheads, Group, groupsOf } from "./report-graph.tsx";
import { REPORT_STYLE } from "./report-style.ts";
import type { Summary } from "./summary.ts";
import { digestWord, placeOf, VERDICTS } from "./wording.ts";

/** A browser cannot lay out a million rows. At most this many entries with a stop are shown, and as many without. */
export const REPORT_ROWS = 2000;

const number = (value: number) => value.toLocaleString("en");

/** One page that loads nothing and runs nothing. */
export async function htmlReport({ summary, entries }: Ledger): Promise<string> {
  const shown: Entry[] = [];
  const seen = { stop: 0, other: 0 };
  for await (const entry of entries()) {
    const kind = entry.findings.some(({ severity }) => severity === "stop") ? "stop" : "other";
    if (seen[kind]++ < REPORT_ROWS) shown.push(entry);
  }
  const leftOut = seen.stop + seen.other - shown.length;
  const groups = groupsOf(shown);
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>WARC evidence ledger</title>
        <style>{raw(REPORT_STYLE)}</style>
      </head>
      <body>
        <main>
          <h1>WARC evidence ledger</h1>
          <Overview summary={summary} shown={shown} />
          <h2>Capture graph</h2>
          {leftOut > 0 && (
            <p class="warning">
              The graph and the table leave out {number(leftOut)} entries. They show the first{" "}
              {number(REPORT_ROWS)} with a stop and as many without; the JSON ledger has all.
            </p>
          )}
          <p>
            An arrow leads from a record to the one that it names. Green: one capture event. Brown: a revisit,
            conversion, continuation or description. Red and dashed: the other record is missing, or only URI
            text ties the two.
          </p>
          <Arrowheads />
          <div class="groups">
            {groups.length > 0 ? (
              groups.map((group) => <Group entries={group} />)
            ) : (
              <p>No records are linked.</p>
            )}
          </div>
          <h2>Records</h2>
          <Table
            heads={[
              "No.",
              "Type",
              "Offset",
              "Date as written",
              "Status",
              "Digests",
              "Target URI and findings",
            ]}
          >
            {shown.map((entry, i) => (
              <Row entry={entry} previous={shown[i - 1]} />
            ))}
          </Table>
        </main>
      </body>
    </html>
  );
  return `<!doctype html>${await page}`;
}

function Table({ heads, children }: { heads: string[]; children: Child }) {
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {heads.map((head) => (
              <th scope="col">{head}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

function Overview({ summary, shown }: { summary: Summary; shown: Entry[] }) {
  const { verdict, records, stops, warnings, types, files, findings, caveats } = summary;
  const byType = Object.entries(types).map(([type, count]) => `${number(count)} ${type}`);
  return (
    <>
      <p class={`verdict ${verdict}`}>
        <b>{VERDICTS[verdict]}</b>
        <span class="long">
          Records: {number(records)}
          {records > 0 && ` (${byType.join(", ")})`}. Stops: {number(stops)}. Warnings: {number(warnings)}.
        </span>
      </p>
      <Table heads={["Id", "File", "Bytes", "Records", "Digest of the file"]}>
        {files.map((file) => (
          <tr>
            <td class="tight">{file.id}</td>
            <td class="long">{file.name}</td>
            <td>{number(file.bytes)}</td>
            <td>{number(file.records)}</td>
            <td class="long">{file.digest}</td>
          </tr>
        ))}
      </Table>
      {findings.length > 0 && (
        <>
          <h2>Findings</h2>
          <Table heads={["Severity", "Code", "Count", "First seen"]}>
            {findings.map(({ code, severity, count }) => {
              const first = shown.find((entry) => entry.findings.some((found) => found.code === code));
              return (
                <tr>
                  <td class={severity}>{severity}</td>
                  <td class="tight">{code}</td>
                  <td>{number(count)}</td>
                  <td>
                    {first && <a href={`#r${first.number}`}>No. {first.number}</a>}{" "}
                    {first?.findings.find((found) => found.code === code)?.message}
                  </td>
                </tr>
              );
            })}
          </Table>
        </>
      )}
      <h2>What this does not prove</h2>
      <ul>
        {caveats.map((caveat) => (
          <li>{caveat}</li>
        ))}
      </ul>
    </>
  );
}

function Row({ entry, previous }: { entry: Entry; previous?: Entry }) {
  const { record_id, uri_key, spans, http, digests, segment, repairs, truncated, block_length } = entry;
  const evidence = { record_id, uri_key, block_length, truncated, spans, http, digests, segment, repairs };
  return (
    <>
      {(!previous || placeOf(previous) !== placeOf(entry)) && (
        <tr>
          <th class="long" colspan={7}>
            {placeOf(entry)}
          </th>
        </tr>
      )}
      <tr id={`r${entry.number}`}>
        <td>{entry.number}</td>
        <td>{entry.kind === "gap" ? "(no record)" : entry.type}</td>
        <td class="tight">
          {entry.start_offset} <span class="muted">{entry.offset_layer}</span>
        </td>
        <td class="tight">{entry.warc_date}</td>
        <td>{entry.http_status}</td>
        <td>{digestWord(entry)}</td>
        <td class="long">
          <bdi>{entry.target_uri}</bdi>
          {entry.findings.map(({ severity, code, message, layer, offset }) => (
            <p class={severity}>
              <b>
                {severity}: {code}
              </b>{" "}
              {message} ({layer} byte {offset})
            </p>
          ))}
          <details>
            <summary>Evidence</summary>
            <pre>
              {Object.entries(evidence).map(([name, value]) => `${name}: ${JSON.stringify(value)}\n`)}
            </pre>
          </details>
        </td>
      </tr>
    </>
  );
}
