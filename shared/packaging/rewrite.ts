import { pipeline } from "node:stream/promises";
import { createGzip, gzipSync } from "node:zlib";
import { hashOf } from "../base/ids.ts";
import { parseTime } from "../formats/timestamp.ts";
import { type Header, unbracketed } from "../formats/warc/header.ts";
import type { Sink } from "./zip-writer.ts";

const CLOSING = Buffer.from("\r\n\r\n");
/** Twice as quick as zlib's default, for about a tenth more bytes. */
const GZIP = { level: 3, chunkSize: 64 << 10 };

/** The fields that may be repeated, which parsing has joined. */
const REPEATABLE = /^warc-(concurrent-to|protocol)$/;

/**
 * The header with which a record is written anew: the same fields, without the bare line feeds and the brackets
 * round a URI that readers stumble on. An ARC record gets an id, made from the `place` where it is to lie.
 */
export function headerOf({ firstLine, fields }: Header, place: string): Buffer {
  const isArc = firstLine === "ARC";
  const id =
    isArc && hashOf([place, ...fields.values()]).replace(/^(.{8})(.{4}).(.{3}).(.{3})/, "$1-$2-8$3-8$4-");
  const all: Iterable<[string, string]> = id ? [["warc-record-id", `<urn:uuid:${id}>`], ...fields] : fields;
  const lines = [...all].flatMap(([name, value]) => {
    const spelt = name.replace(/\b(warc|uri|id|ip|json)\b|\b\w/g, (part) => part.toUpperCase());
    const values = REPEATABLE.test(name)
      ? value.split(", ")
      : [name.endsWith("target-uri") ? unbracketed(value) : value];
    return values.map((one) => `${spelt}: ${one}\r\n`);
  });
  return Buffer.from(`${isArc ? "WARC/1.0" : firstLine}\r\n${lines.join("")}\r\n`);
}

/** The fields that an ARC record has as a WARC record. */
export function asWarc(header: Header): Header {
  const { firstLine, fields } = header;
  if (firstLine !== "ARC") return header;
  if (fields.get("warc-type") === "filedesc") {
    const kept = [...fields].filter(([name]) => !/^warc-(target-uri|ip-address)$/.test(name));
    return { ...header, fields: new Map([...kept, ["warc-type", "warcinfo"]]) };
  }
  const isHttp = fields.get("content-type")?.startsWith("application/http");
  return isHttp ? header : { ...header, fields: new Map([...fields, ["warc-type", "resource"]]) };
}

/** An impossible date gives way to the one under which ingest files the capture, so that its index line is found. */
export function withPossibleDate(header: Header): Header {
  const written = header.fields.get("warc-date") ?? "";
  const { timestamp, valid } = parseTime(written);
  if (valid) return header;
  const fields = new Map(header.fields).set("warc-date", timestamp).set("carrel-date-as-written", written);
  return { ...header, fields };
}

export function gzipRecord(header: Buffer, block: Buffer): Buffer {
  return gzipSync(Buffer.concat([header, block, CLOSING]), GZIP);
}

/** As `gzipRecord`, for a record too large to keep in memory. */
export async function streamRecord(start: Buffer[], rest: AsyncIterable<Buffer>, sink: Sink): Promise<void> {
  // A fault in the input must not cut the gzip member short, or it would spoil the next.
  let fault: unknown;
  async function* whole() {
    yield* start;
    try {
      yield* rest;
    } catch (error) {
      fault = error;
    }
    yield CLOSING;
  }
  await pipeline(whole, createGzip(GZIP), async (packed) => {
    for await (const chunk of packed) await sink(chunk as Buffer);
  });
  if (fault) throw fault;
}
