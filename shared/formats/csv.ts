import { stringify } from "csv-stringify/sync";

/** One row of CSV with its CRLF. Text that a spreadsheet would run as a formula gets an apostrophe before it. */
export function csvLine(cells: readonly (string | number | null | undefined)[]): string {
  return stringify([cells], {
    escape_formulas: true,
    record_delimiter: "windows",
    quoted_match: /[\r\n;\t]/,
  });
}
