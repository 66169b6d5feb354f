import { LIMITS } from "../limits.ts";

/** A WARC or HTTP header. */
export interface Header {
  firstLine: string;
  /** By lower-case name. Repeated fields are joined with commas, as in HTTP. */
  fields: Map<string, string>;
  /** In bytes, with the blank line that ends it. */
  length: number;
}

/** `undefined` if the bytes hold no blank line within the limit. Lines may end in CRLF or LF. */
export function parseHeader(bytes: Buffer): Header | undefined {
  const within = bytes.subarray(0, LIMITS.headerBytes);
  for (let end = within.indexOf(0x0a); end >= 0; end = within.indexOf(0x0a, end + 1)) {
    const blank = within[end + 1] === 0x0d ? end + 2 : end + 1;
    if (within[blank] !== 0x0a) continue;
    const text = within.toString("utf8", 0, end);
    const [firstLine = ""] = text.split("\n", 1);
    return {
      firstLine: firstLine.trim(),
      fields: parseFields(text.slice(firstLine.length)),
      length: blank + 1,
    };
  }
  return undefined;
}

/** `name: value` lines, as in headers and warcinfo blocks. */
export function parseFields(text: string): Map<string, string> {
  const fields = new Map<string, string>();
  for (const line of text.replace(/\r?\n[ \t]+/g, " ").split("\n")) {
    const colon = line.indexOf(":");
    if (colon <= 0) continue;
    const name = line.slice(0, colon).trim().toLowerCase();
    const value = line.slice(colon + 1).trim();
    fields.set(name, fields.has(name) ? `${fields.get(name)}, ${value}` : value);
  }
  return fields;
}

/** WARC 1.0's grammar put URIs in angle brackets, and some tools followed it. */
export function unbracketed(uri: string): string {
  return uri.startsWith("<") && uri.endsWith(">") ? uri.slice(1, -1) : uri;
}

/** `text/html` from `Text/HTML; charset=utf-8`. */
export function mediaType(contentType = ""): string {
  return (contentType.split(/[;,]/, 1)[0] ?? "").trim().toLowerCase().slice(0, 255);
}
