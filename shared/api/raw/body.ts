import { Readable } from "node:stream";
import { parseAccept } from "hono/utils/accept";
import parseRange from "range-parser";
import { BadInputError, LimitError } from "../../errors.ts";
import { ByteReader, collect } from "../../formats/byte-reader.ts";
import { inMiB, LIMITS } from "../../formats/limits.ts";
import { decodePayload } from "../../formats/warc/payload.ts";
import type { StreamedRecord } from "./record.ts";

/** This much is read before the status line, so that damage to most records is an error and no broken reply. */
const CHECKED_BYTES = 4 << 20;

export type Payload = Pick<StreamedRecord, "size" | "body"> & { coding?: string };

/** The payload, unchunked. It keeps its content coding, and so its digest, for a client that accepts that coding. */
export async function payloadOf(record: StreamedRecord, acceptEncoding = ""): Promise<Payload> {
  const coding = record.http.get("content-encoding")?.toLowerCase() ?? "";
  const transfer = record.http.get("transfer-encoding") ?? "";
  if (!/chunked|gzip|deflate|br|zstd/i.test(`${coding} ${transfer}`)) return record;
  const sent = record.size <= LIMITS.recordBytes && (await collect(record.body, LIMITS.recordBytes));
  if (!sent) throw new LimitError(`its body is encoded, and larger than ${inMiB(LIMITS.recordBytes)}`);

  const stored = undo("transfer-encoding", transfer, sent);
  const plain = undo("content-encoding", coding, stored);
  const kept =
    plain !== stored && parseAccept(acceptEncoding).some(({ type, q }) => type === coding && q > 0);
  const bytes = kept ? stored : plain;
  return { size: bytes.length, body: Readable.from([bytes]), coding: kept ? coding : undefined };
}

function undo(header: string, codings: string, bytes: Buffer): Buffer {
  try {
    return decodePayload(new Map([[header, codings]]), bytes);
  } catch (error) {
    if (error instanceof LimitError || !(error instanceof BadInputError)) throw error;
    // Crawlers that run a browser store a decoded image under the header that called it encoded.
    return bytes;
  }
}

/** With `range`, one range of the payload: the way to fetch more than a host can send in one reply. */
export async function sendPayload(
  { size, body, coding }: Payload,
  { status, headers }: { status: number; headers: Headers },
  range = "",
): Promise<Response> {
  if ([204, 205, 304].includes(status)) return new Response(null, { status, headers });
  const ranges = status === 200 ? parseRange(size, range) : -2;
  // A suffix longer than the payload means all of it.
  if (ranges === -1 && /^bytes=\d/.test(range)) {
    return new Response(null, { status: 416, headers: { "Content-Range": `bytes */${size}` } });
  }
  const part = Array.isArray(ranges) && ranges.type === "bytes" && ranges.length === 1 && ranges[0];
  const { start, end } = part || { start: 0, end: size - 1 };
  const length = end - start + 1;
  if (status === 200) headers.set("Accept-Ranges", "bytes");
  if (part) headers.set("Content-Range", `bytes ${start}-${end}/${size}`);
  if (coding) headers.set("Content-Encoding", coding);
  headers.set("Content-Length", String(length));

  const reader = new ByteReader(body);
  await reader.skip(start);
  await reader.peek(Math.min(length, CHECKED_BYTES));
  const stream = Readable.toWeb(Readable.from(reader.stream(length), { objectMode: false }));
  return new Response(stream as BodyInit, { status: part ? 206 : status, headers });
}
