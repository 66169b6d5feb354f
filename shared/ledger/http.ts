import { asCount } from "../formats/loose-json.ts";
import { asStatus } from "../formats/warc/record.ts";
import { type Block, PAYLOAD_TYPES } from "./block.ts";
import type { Entry, HttpFacts, Span } from "./entry.ts";
import { lineEnding, NOT_A_FIELD } from "./fields.ts";
import type { Report } from "./findings.ts";
import { checkPrivacy } from "./privacy.ts";

const CODINGS = ["chunked", "gzip", "x-gzip", "deflate", "br", "zstd", "compress", "identity"];
const STATUS_LINE = /^HTTP\/[\d.]+ +(\d+)/;
const REQUEST_LINE = /^[A-Za-z-]+ (.* HTTP\/[\d.]+$|\/)/;

/** Divides a block into its HTTP header and its payload. `isWhole` is false if it was cut short. */
export function checkHttp(
  entry: Entry,
  { http, chunks }: Block,
  block: Span,
  isWhole: boolean,
  report: Report,
): void {
  const setPayload = (start: number) => {
    entry.spans.payload = { ...block, start };
    entry.payload_offset = start;
    entry.payload_length = block.end - start;
  };
  const isRevisit = entry.type === "revisit";
  if (!http) {
    if (PAYLOAD_TYPES.includes(entry.type ?? "") || entry.type === "continuation") setPayload(block.start);
    return;
  }
  if (isRevisit && block.start === block.end) return;
  const { header, raw, closed } = http;
  checkPrivacy(header, block.start, report);
  const status = STATUS_LINE.exec(header.firstLine)?.[1];
  const message = status ? "response" : REQUEST_LINE.test(header.firstLine) ? "request" : "unknown";
  if (message === "unknown") {
    report("http-boundary", "The block should hold an HTTP message, but does not start as one", block.start);
    return;
  }
  const facts: HttpFacts = {
    message,
    line_ending: lineEnding(raw),
    content_length: asCount(header.fields.get("content-length")) ?? null,
    length_difference: null,
    transfer_coding: codingsOf(header.fields.get("transfer-encoding")),
    content_coding: codingsOf(header.fields.get("content-encoding")),
    chunks,
  };
  entry.http = facts;
  entry.http_status = asStatus(status) ?? null;
  if ((message === "request") !== (entry.type === "request"))
    report("http-start-line", `A ${entry.type} record holds an HTTP ${message}`, block.start);
  else if (!header.firstLine.includes("HTTP/"))
    report("http-start-line", "The request line names no HTTP version", block.start);
  if (!closed) {
    const isBodiless =
      isRevisit || (message === "request" && !facts.content_length && facts.transfer_coding.length === 0);
    if (!isBodiless || NOT_A_FIELD.test(raw) || block.start + header.length < block.end) {
      report("http-boundary", "No blank line ends the HTTP header, so the payload has no start", block.start);
      return;
    }
    report("http-header-open", "No blank line ends the HTTP header, but no payload is due", block.start);
    entry.repairs.push({ field: "http_header_end", raw: "no blank line", used: "end of block" });
  }
  const start = block.start + header.length;
  entry.spans.http_header = { ...block, end: start };
  if (isRevisit) return;
  setPayload(start);
  if (isWhole && !entry.segment) checkBody(entry, facts, block.end - start, report);
}

function checkBody(entry: Entry, http: HttpFacts, length: number, report: Report): void {
  const { http_status: status } = entry;
  const at = entry.payload_offset ?? 0;
  if (http.chunks === "absent")
    report("not-chunked", "The header says chunked, but the body is stored without chunks", at);
  if (http.chunks === "incomplete")
    report("chunks-incomplete", "The chunks break off before the last one", at);
  const bodiless = length === 0 && (status === 204 || status === 304);
  if (http.content_length === null || bodiless || http.chunks === "complete") return;
  http.length_difference = length - http.content_length;
  if (http.length_difference === 0) return;
  report(
    "http-length-mismatch",
    `The HTTP header declares ${http.content_length} bytes, and the payload has ${length}`,
    at,
  );
}

/** Only known names are given, so that no header value reaches the ledger. */
function codingsOf(field = ""): string[] {
  return (field.toLowerCase().match(/[^\s,]+/g) ?? []).map((name) =>
    CODINGS.includes(name) ? name : "other",
  );
}
