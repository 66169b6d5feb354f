import { isMisleading } from "../formats/cdx.ts";
import type { Header } from "../formats/warc/header.ts";
import type { WarcRecord } from "../formats/warc/record.ts";
import { keyedRequest, type Summary, summaryOf } from "./cdxj.ts";

const LINE_BYTES = 1024;

/** Sums up the records of one WARC, in their order, as warcio.js does: with its faults, which are marked. */
export function warcioReading(isGzipped: boolean) {
  let overran = false;
  return (record: WarcRecord, { firstLine, fields }: Header, block: Buffer): Summary => {
    // After reading past a block, warcio.js loses the next header's first field, unless the version is as short as "1.0".
    const losesType =
      overran &&
      isGzipped &&
      firstLine.length > "WARC/1.0".length &&
      fields.keys().next().value === "warc-type";
    const seen = losesType ? { ...record, type: "", method: undefined } : record;
    const summary = summaryOf(seen, ["application/warc-fields"]);
    const [line = ""] = block.toString("latin1", 0, LINE_BYTES).split("\n", 1);
    const [first, second] = line.trimEnd().split(" ");
    // warcio.js takes every response for HTTP, a `dns:` answer too.
    const isOther = seen.type === "response" && first !== "" && !line.startsWith("HTTP/");
    overran = isOther && !block.includes("\r\n\r\n");
    if (isOther && summary.fields) summary.fields.status = second === undefined ? "" : `${Number(second)}`;
    if (seen.type === "request" && !seen.method) summary.keyed = keyedRequest({ ...seen, method: first });
    const { mime = "", status } = summary.fields ?? {};
    const indexed = {
      url: seen.url,
      mime,
      status: Number(status) || undefined,
      method: summary.keyed?.method,
    };
    return { misleads: isMisleading(indexed), ...summary };
  };
}
