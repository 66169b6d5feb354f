import { gunzipSync } from "node:zlib";
import { asMessage, BadInputError } from "../../base/errors.ts";
import { msg } from "../../base/messages.ts";
import { GZIP_MAGIC } from "../gzip.ts";
import { LIMITS } from "../limits.ts";
import { asCount } from "../loose-json.ts";
import { type Header, mediaType, parseHeader, unbracketed } from "./header.ts";
import { refuseOversize } from "./payload.ts";

/** The bytes that an index points to are not a record, or not all of one. */
export class MisplacedError extends BadInputError {
  override name = "MisplacedError";
}

export interface WarcRecord {
  type: string;
  url: string;
  warc: Header["fields"];
  /** Empty if the block is no HTTP message. */
  http: Header["fields"];
  /** Of a response. */
  status?: number;
  /** Of a request. */
  method?: string;
  /** Of the payload, with its parameters. */
  contentType: string;
  /** The payload as it was sent, or as much of it as the block given holds. */
  body: Buffer;
}

/** Reads the one record that a CDX line frames. */
export function parseRecord(framed: Buffer): WarcRecord {
  const bytes = framed.subarray(0, GZIP_MAGIC.length).equals(GZIP_MAGIC) ? gunzipRecord(framed) : framed;
  const header = bytes.toString("latin1", 0, 5) === "WARC/" ? parseHeader(bytes) : undefined;
  if (!header) throw new MisplacedError(msg("record-absent"));
  const length = asCount(header.fields.get("content-length"));
  if (length === undefined) throw new BadInputError(msg("record-no-length"));
  if (header.length + length > bytes.length) throw new MisplacedError(msg("record-longer-than-indexed"));
  return recordOf(header.fields, bytes.subarray(header.length, header.length + length));
}

export function recordOf(warc: Header["fields"], block: Buffer): WarcRecord {
  const type = (warc.get("warc-type") ?? "").toLowerCase();
  const url = unbracketed(warc.get("warc-target-uri") ?? "");
  const isHttp = type === "request" || (type !== "resource" && block.toString("latin1", 0, 5) === "HTTP/");
  // A revisit's header often lacks its closing blank line.
  const message = isHttp ? (parseHeader(block) ?? parseHeader(closed(block))) : undefined;
  const [first, second] = message?.firstLine.split(/\s+/) ?? [];
  const ownType = mediaType(warc.get("content-type")) === "application/http" ? "" : warc.get("content-type");
  return {
    type,
    url,
    warc,
    http: message?.fields ?? new Map(),
    status: type === "request" ? undefined : asStatus(second),
    method: type === "request" && /^[A-Z]+$/.test(first ?? "") ? first : undefined,
    contentType: (message ? message.fields.get("content-type") : ownType) ?? "",
    body: block.subarray(message?.length ?? 0),
  };
}

export function asStatus(value: unknown): number | undefined {
  const status = asCount(value);
  return status !== undefined && status < 1000 ? status : undefined;
}

/** Whether someone could log in with a header. ArchiveWeb.page copies a request's cookies into its response. */
export function isCredentialHeader(name: string): boolean {
  return /(^|-)(cookie2?|authorization)$/.test(name);
}

export function carriesCredentials({ url, http }: Pick<WarcRecord, "url" | "http">): boolean {
  return [...http.keys()].some(isCredentialHeader) || /^[a-z]+:\/\/[^/?#]*@/i.test(url);
}

/** A request's body in query form, less the values of its password fields. */
export function withoutPasswords(requestBody: string): string {
  return requestBody.replace(
    /((?:^|&)[^&=]{0,100}(?:pass(?:word|wd|phrase|code)?|pwd)(?![a-z])[^&=]{0,100}=)[^&]*/gi,
    "$1",
  );
}

function closed(block: Buffer): Buffer {
  return Buffer.concat([block.subarray(0, LIMITS.headerBytes), Buffer.from("\n\n")]);
}

function gunzipRecord(bytes: Buffer): Buffer {
  try {
    // The trailer gives the unpacked size. Room for just that spares joining pieces.
    const stated = bytes.length < 4 ? 0 : bytes.readUInt32LE(bytes.length - 4);
    const chunkSize = Math.min(stated, 1 << 20) + 4096;
    return gunzipSync(bytes, { maxOutputLength: LIMITS.recordBytes, chunkSize });
  } catch (cause) {
    refuseOversize(cause, "record-unpacks-too-large");
    const cut = (cause as NodeJS.ErrnoException).code === "Z_BUF_ERROR";
    throw cut
      ? new MisplacedError(msg("gzip-longer-than-indexed"))
      : new BadInputError(msg("gzip-damaged", { cause: asMessage(cause) }), {}, { cause });
  }
}
