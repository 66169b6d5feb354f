import { STATUS_CODES } from "node:http";
import {
  type Counts,
  type Crawl,
  LEFT_OUT_REASONS,
  type LeftOutReason,
  type Receipt,
  type TextSource,
} from "../../model/crawl.ts";
import { counted, number } from "../../web/wording.ts";

type Row = [label: string, count: number];

const TEXT_SOURCES: Record<TextSource, string> = {
  "page-list": "The crawler’s page list",
  "text-record": "Text that the crawler saved from the rendered page",
  html: "The page’s HTML",
  pdf: "The PDF’s own text",
  plain: "A plain-text file",
  original: "An earlier capture with the same content",
  none: "No text was found",
};
const PDF_FAULTS = { scanned: "Only images, as in a scan", encrypted: "Encrypted", broken: "Damaged" };

function rowsOf<Key extends string>(counts: Counts<Key>, label: (key: Key) => string, sign = 1): Row[] {
  return (Object.entries(counts) as [Key, number][]).map(([key, count]) => [label(key), sign * count]);
}

function statusName(status: string): string {
  return status === "none" ? "No HTTP status" : `${status} ${STATUS_CODES[status] ?? ""}`;
}

export function ReceiptTables({ crawl, receipt }: { crawl: Crawl; receipt: Receipt }) {
  const { cdx, listed, unlisted, records } = receipt;
  const leftOut = (what: string) => (reason: LeftOutReason) =>
    `Left out: ${what} that ${LEFT_OUT_REASONS[reason]}`;
  return (
    <>
      <Tally
        caption="Captures"
        rows={[
          ["Lines in the archive’s index (CDX)", cdx.lines],
          ["Lines that repeat another", -cdx.repeated],
          ["Lines that could not be read", -cdx.unreadable],
          ["Captures that no line names, found in the WARCs", cdx.scanned],
        ]}
        total={["Captures indexed", crawl.captures]}
      />
      <Tally
        caption="Pages"
        rows={[
          ["Entries in the page lists", listed.entries],
          ...rowsOf(listed.leftOut, leftOut("an entry"), -1),
          ["Documents that no page list names", unlisted.documents],
          ...rowsOf(unlisted.leftOut, leftOut("a document"), -1),
        ]}
        total={["Pages indexed", crawl.pages]}
      />
      {listed.unreadable > 0 && (
        <p>{counted(listed.unreadable, "more line")} of the page lists could not be read.</p>
      )}
      <Tally
        caption="Where the text came from"
        rows={rowsOf(receipt.textFrom, (source) => TEXT_SOURCES[source])}
      />
      <Tally caption="PDFs that gave no text" rows={rowsOf(receipt.pdfs, (fault) => PDF_FAULTS[fault])} />
      <Tally caption="Captures by HTTP status" rows={rowsOf(receipt.statuses, statusName)} />
      <p>Indexing read {counted(records.read, "record")}.</p>
    </>
  );
}

function Tally({ caption, rows, total }: { caption: string; rows: Row[]; total?: Row }) {
  const shown = rows.filter(([, count]) => count !== 0);
  if (shown.length === 0 && !total) return null;
  const row = ([label, count]: Row) => (
    <tr>
      <th scope="row">{label}</th>
      <td>{number(count).replace("-", "−")}</td>
    </tr>
  );
  return (
    <table class="tally">
      <caption>{caption}</caption>
      <tbody>{shown.map(row)}</tbody>
      {total && <tfoot>{row(total)}</tfoot>}
    </table>
  );
}
