import { english, msg } from "../base/messages.ts";
import type { RecordPiece, StrayPiece } from "../formats/warc/framer.ts";
import type { Header } from "../formats/warc/header.ts";
import type { Block } from "./block.ts";
import { checkDigests } from "./digests.ts";
import { type Draft, Entry, type Span } from "./entry.ts";
import { checkFields, referencesOf } from "./fields.ts";
import { finding, type Report } from "./findings.ts";
import { checkHttp } from "./http.ts";
import { checkPrivacy } from "./privacy.ts";

/** A record with a valid Content-Length. Its gzip member, if it has one, starts at `base` in the unpacked file. */
export function describeRecord(piece: RecordPiece<Block>, base: number): Draft {
  const { header, value, lacking, member, start } = piece;
  const { draft, entry, report } = begin(header, piece.rawHeader, base + start, base + piece.end);
  const block: Span = { layer: "record", start: header.length, end: piece.blockEnd - start };
  entry.spans.block = block;
  entry.block_length = block.end - block.start + lacking;
  checkEnd(entry, piece, block.end, report);
  checkHttp(entry, value, block, lacking === 0, report);
  checkDigests(entry, value, lacking === 0, report);
  if (lacking === 0)
    draft.place = member === undefined ? { offset: start, within: 0 } : { offset: member, within: start };
  return draft;
}

/** A header with no valid Content-Length: where its record ends cannot be known. */
export function describeHeader(header: Header, rawHeader: Buffer, start: number): Draft {
  const { draft, report } = begin(header, rawHeader, start, start + header.length);
  if (header.fields.has("content-length")) report("length-invalid", "Content-Length is not one whole number");
  else report("length-missing", "There is no Content-Length");
  return draft;
}

export function strayFinding({ cause, member }: StrayPiece, start: number, end: number) {
  if (cause === "open-header")
    return finding(
      "header-unterminated",
      `No blank line ends the header in these ${end - start} bytes`,
      start,
    );
  const reach = member === undefined ? "the file" : "the gzip member";
  const where = cause === "line-ends" ? `at the start of ${reach}` : `from here to the end of ${reach}`;
  return finding("unexplained-bytes", `No record accounts for the ${end - start} bytes ${where}`, start);
}

function begin(header: Header, rawHeader: Buffer, start: number, end: number) {
  const span: Span = { layer: "unpacked-file", start, end };
  const entry = new Entry("record", span);
  const draft: Draft = { entry, references: referencesOf(header) };
  const report: Report = (code, message, at = 0) => {
    if (typeof message !== "string") draft.damage ??= message;
    const sentence = english(message).replace(/^./, (first) => first.toUpperCase());
    entry.findings.push(finding(code, sentence, start + at));
  };
  entry.spans = { record: span, header: { layer: "record", start: 0, end: header.length } };
  checkFields(entry, header, rawHeader, report);
  checkPrivacy(header, 0, report);
  return { draft, entry, report };
}

function checkEnd(entry: Entry, piece: RecordPiece<Block>, at: number, report: Report): void {
  const { lacking, closing, next, member } = piece;
  // In an ARC a line end only parts records, and its writers disagree on how many there are.
  const closed = entry.warc_version === "ARC" ? next !== "stray" : closing === "\r\n\r\n";
  if (lacking > 0) {
    report("block-past-end", msg(member === undefined ? "past-file" : "past-member", { lacking }), at);
  } else if (!closed && next === "stray") {
    report("length-mismatch", msg("length-mismatch", { length: entry.block_length ?? 0 }), at);
  } else if (!closed) {
    const found = closing.match(/\r\n|\r|\n/g)?.map((end) => end.replace("\r", "CR").replace("\n", "LF"));
    const seen = `${found?.join(" ") ?? "no line end"} (${piece.end - piece.blockEnd} bytes)`;
    report("end-marker", `The block is followed by ${seen} in place of CRLF CRLF`, at);
  }
}
