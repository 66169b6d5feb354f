import { createHash, type Hash } from "node:crypto";
import { ByteReader } from "../formats/byte-reader.ts";
import { LIMITS } from "../formats/limits.ts";
import { Dechunker } from "../formats/warc/chunked.ts";
import { type Digest, parseDigest } from "../formats/warc/digest.ts";
import { type Header, mediaType, parseHeader, unbracketed } from "../formats/warc/header.ts";
import type { HttpFacts } from "./entry.ts";

/** Revisits usually name their original by its SHA-1, so that is computed for a record that declares no digest. */
export const DEFAULT_ALGORITHM = "sha1" as const;
export const PAYLOAD_TYPES = ["response", "resource", "request", "conversion"];
/** A longer list is reported as one malformed value. */
const MOST_DIGESTS = 16;
const HTTP_TYPES = ["request", "response", "revisit"];

/** What is kept of a record's block once it has been read. */
export interface Block {
  /** `closed` is false if the header has no blank line. Absent if the block should hold no HTTP message. */
  http?: { header: Header; raw: string; closed: boolean };
  chunks: HttpFacts["chunks"];
  declared: Record<"block" | "payload", (Digest & { written: string })[]>;
  /** Digests in hex, by algorithm. */
  sums: Record<"block" | "body" | "dechunked", Map<string, string>>;
}

class Hashes {
  readonly #hashes = new Map<string, Hash>();

  constructor(wanted: readonly Pick<Digest, "algorithm">[]) {
    for (const { algorithm } of wanted) if (algorithm) this.#hashes.set(algorithm, createHash(algorithm));
  }

  update(bytes: Buffer): void {
    for (const hash of this.#hashes.values()) hash.update(bytes);
  }

  sums(): Map<string, string> {
    const sums = new Map<string, string>();
    for (const [algorithm, hash] of this.#hashes) sums.set(algorithm, hash.digest("hex"));
    return sums;
  }
}

/** Splits off a block's HTTP header and hashes the rest as it passes. */
export async function readBlock({ fields }: Header, chunks: AsyncIterable<Buffer>): Promise<Block> {
  const reader = new ByteReader(chunks);
  const type = fields.get("warc-type")?.toLowerCase() ?? "";
  const declared = {
    block: declaredDigests(fields.get("warc-block-digest")),
    payload: declaredDigests(fields.get("warc-payload-digest")),
  };
  const http = HTTP_TYPES.includes(type) ? await peekHttp(fields, reader) : undefined;
  const undeclared = declared.payload.length === 0 && PAYLOAD_TYPES.includes(type) && type !== "request";
  const wanted = undeclared ? [{ algorithm: DEFAULT_ALGORITHM }] : type === "revisit" ? [] : declared.payload;
  const isChunked = /\bchunked\b/i.test(http?.header.fields.get("transfer-encoding") ?? "");
  const block = new Hashes(declared.block);
  const body = new Hashes(wanted);
  const dechunked = new Hashes(isChunked ? wanted : []);
  const dechunker = isChunked ? new Dechunker() : undefined;

  block.update(reader.advance(http?.header.length ?? 0));
  const bodyStart = reader.position;
  while (!(await reader.atEnd())) {
    const bytes = reader.advance(Number.POSITIVE_INFINITY);
    block.update(bytes);
    body.update(bytes);
    for (const data of dechunker?.push(bytes) ?? []) dechunked.update(data);
  }
  return {
    http,
    chunks: dechunker && reader.position > bodyStart ? dechunker.outcome : null,
    declared,
    sums: { block: block.sums(), body: body.sums(), dechunked: dechunked.sums() },
  };
}

function declaredDigests(field = "") {
  const values = field.match(/[^,\s][^,]*/g) ?? [];
  const listed = values.length > MOST_DIGESTS ? [field] : values;
  return listed.map((written) => ({ written, ...parseDigest(written) }));
}

async function peekHttp(warc: Header["fields"], reader: ByteReader): Promise<Block["http"]> {
  let bytes = await reader.peek(5);
  const expected =
    mediaType(warc.get("content-type")) === "application/http" ||
    /^https?:/i.test(unbracketed(warc.get("warc-target-uri") ?? "")) ||
    bytes.toString("latin1", 0, 5) === "HTTP/";
  if (!expected) return undefined;
  for (let seen = -1; seen < bytes.length && seen < LIMITS.headerBytes; ) {
    const header = parseHeader(bytes);
    if (header) return { header, raw: bytes.toString("latin1", 0, header.length), closed: true };
    seen = bytes.length;
    bytes = await reader.peek(seen + 1);
  }
  // A header with no closing blank line is still read, as it may hold credentials.
  const open = bytes.subarray(0, LIMITS.headerBytes - 2);
  const header = parseHeader(Buffer.concat([open, Buffer.from("\n\n")])) as Header;
  return { header: { ...header, length: open.length }, raw: open.toString("latin1"), closed: false };
}
