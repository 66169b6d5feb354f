import { isCredentialHeader } from "../../formats/warc/record.ts";
import type { RecordHead } from "../../formats/warc/streamed-record.ts";
import type { Capture } from "../../model/documents.ts";
import { httpDate, linkHeader } from "../links.ts";

/** Length and codings are those of the reply. */
const LEFT_OUT = /^(content-(length|encoding)|transfer-encoding)$/;
/** With Link and Location, this keeps the header within what clients and CloudFront take. */
const ARCHIVED_BYTES = 4000;
export const isSendable = (value = "") => /^[ -~]{1,2000}$/.test(value);

/** A browser saves such a reply. One that showed it all the same would give it no origin and run none of it. */
export const INERT = {
  "Content-Disposition": "attachment",
  "Content-Security-Policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
};

/** No archived header is sent under its own name, where it would speak for the replay host. */
export function rawHeaders(portalUrl: string, capture: Capture, record: RecordHead): Headers {
  const headers = new Headers({
    "Content-Type": isSendable(record.contentType) ? record.contentType : "application/octet-stream",
    ...INERT,
    Vary: "accept-encoding",
    "Memento-Datetime": httpDate(capture.timestamp),
    Link: linkHeader(portalUrl, capture),
  });
  let room = ARCHIVED_BYTES;
  for (const [name, value] of record.http) {
    if (LEFT_OUT.test(name) || isCredentialHeader(name) || !/^[\w-]+$/.test(name) || !isSendable(value))
      continue;
    const prefixed = `X-Archive-Orig-${name}`;
    if (prefixed.length + value.length > room) continue;
    room -= prefixed.length + value.length;
    headers.set(prefixed, value);
  }
  const part = record.http.get("content-range");
  if (part && record.status === 206 && isSendable(part)) headers.set("Content-Range", part);
  return headers;
}
