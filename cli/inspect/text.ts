import type { Entry } from "../../shared/ledger/entry.ts";
import type { Summary } from "../../shared/ledger/summary.ts";
import { digestWord, linkWords, placeOf, VERDICTS } from "../../shared/ledger/wording.ts";
import { count, table } from "../output.ts";

/** Fixed, so that rows can be printed as they come. */
const WIDTHS = [6, 12, 11, 10, 4, 10, 24];
const INDENT = " ".repeat(8);

function row(cells: (string | number | null)[]): string {
  return cells.map((cell, i) => String(cell ?? "-").padEnd(WIDTHS[i] ?? 0)).join("  ");
}

export function entryLines(entry: Entry, previous: Entry | undefined): string[] {
  const isNew =
    !previous || placeOf(previous) !== placeOf(entry) || previous.offset_layer !== entry.offset_layer;
  const heading = [
    ...(previous ? [""] : []),
    `${placeOf(entry)} (offsets: ${entry.offset_layer})`,
    row(["NO.", "TYPE", "OFFSET", "BLOCK", "HTTP", "DIGESTS", "DATE", "TARGET URI"]),
  ];
  const { number, start_offset, block_length, http_status, warc_date, target_uri, links, findings } = entry;
  const type = entry.kind === "gap" ? "(no record)" : entry.type;
  const outward = links.filter(({ direction }) => direction === "out").map(linkWords);
  return [
    ...(isNew ? heading : []),
    row([number, type, start_offset, block_length, http_status, digestWord(entry), warc_date, target_uri]),
    ...(outward.length > 0 ? [`${INDENT}${outward.join("; ")}`] : []),
    ...findings.map(
      ({ severity, code, message, layer, offset }) =>
        `${INDENT}${severity === "stop" ? "STOP" : severity} ${code}: ${message} (${layer} byte ${offset})`,
    ),
  ];
}

export function summaryLines(summary: Summary): string[] {
  const { records, types, stops, warnings, verdict, findings, files, caveats } = summary;
  const byType = Object.entries(types).map(([type, number]) => `${count(number)} ${type}`);
  return [
    `${count(records, "record")} in ${count(files.length, "file")}${records > 0 ? `: ${byType.join(", ")}` : ""}`,
    ...table(findings.map((found) => ["", found.severity, found.code, found.count])),
    `${VERDICTS[verdict]} (${count(stops, "stop")}, ${count(warnings, "warning")})`,
    "",
    "What this does not prove:",
    ...caveats.map((caveat) => `- ${caveat}`),
  ];
}
