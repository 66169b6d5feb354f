import type { Message } from "../base/messages.ts";
import type { Finding, Layer } from "./findings.ts";

/** From `start` up to, but not including, `end`. */
export interface Span {
  layer: Layer;
  start: number;
  end: number;
}

export interface DigestCheck {
  field: "block" | "payload";
  declared: string | null;
  algorithm: string | null;
  layer: "record";
  scope:
    | "block"
    | "payload"
    | "chunked-payload"
    | "original-payload"
    | "all-segments"
    | "segment"
    | "unknown";
  /** In hex. */
  computed: string | null;
  outcome: "match" | "mismatch" | "describes-original" | "not-declared" | "not-checked";
}

export interface HttpFacts {
  message: "request" | "response" | "unknown";
  line_ending: "CRLF" | "LF" | "mixed";
  content_length: number | null;
  /** The payload's length less the inner Content-Length, where the two should agree. */
  length_difference: number | null;
  transfer_coding: string[];
  content_coding: string[];
  /** What the bytes show, if the header says that they are chunked. */
  chunks: "complete" | "incomplete" | "absent" | null;
}

export interface Repair {
  field: string;
  raw: string;
  used: string;
}

export interface Link {
  kind: "concurrent-to" | "refers-to" | "revisit-of" | "conversion-of" | "continuation-of" | "same-uri";
  direction: "out" | "in";
  basis: "record-id" | "payload-digest" | "uri-and-date" | "uri-text";
  found: boolean;
  /** Of the record at the other end. */
  number: number | null;
  record_id: string | null;
  /** How the two target URIs compare. */
  uri: "same" | "same-key" | "different" | null;
  /** Of a Concurrent-To: whether the other record names this one too. */
  both_sides?: boolean;
  /** Of a revisit: its payload digest beside the original's. */
  digest?: "same" | "different" | "not-compared";
}

export interface Segment {
  number: number | null;
  total_length: number | null;
  /** Whether all segments of the record are there, and as long together as the last one says. */
  adds_up: boolean;
}

/** One line of the ledger: a record, or bytes that belong to none. It must stay plain JSON, without methods. */
export class Entry {
  kind: "record" | "gap";
  /** Its line in the ledger, from 1. */
  number = 0;
  file_id = "";
  file_name = "";
  file_digest = "";
  member_name: string | null = null;
  member_digest: string | null = null;
  warc_version: string | null = null;
  record_id: string | null = null;
  type: string | null = null;
  target_uri: string | null = null;
  uri_key: string | null = null;
  warc_date: string | null = null;
  date_precision: string | null = null;
  /** The offsets are those of the record's own gzip member if it has one, as in a CDX line. */
  offset_layer: Layer;
  start_offset: number;
  end_offset: number;
  /** As declared. */
  block_length: number | null = null;
  block_type: string | null = null;
  http_status: number | null = null;
  http: HttpFacts | null = null;
  payload_layer: Layer = "record";
  payload_offset: number | null = null;
  payload_length: number | null = null;
  payload_digest: string | null = null;
  identified_payload_type: string | null = null;
  truncated = "not-recorded";
  /** As observed. */
  spans: Partial<
    Record<"zip_member" | "gzip_member" | "record" | "header" | "block" | "http_header" | "payload", Span>
  > = {};
  digests: DigestCheck[] = [];
  segment: Segment | null = null;
  links: Link[] = [];
  repairs: Repair[] = [];
  findings: Finding[] = [];

  constructor(kind: Entry["kind"], { layer, start, end }: Span) {
    this.kind = kind;
    this.offset_layer = layer;
    this.start_offset = start;
    this.end_offset = end;
  }
}

/** What a record's header says of other records. */
export interface References {
  concurrentTo: string[];
  refersTo?: string;
  refersToUri?: string;
  refersToDate?: string;
  segmentOrigin?: string;
  /** A revisit of this profile need not have its original's payload. */
  notModified?: boolean;
}

/** An entry before the graph and the file's digest are known. */
export interface Draft {
  entry: Entry;
  references?: References;
  /** Of a whole record: the `offset` of it or of its gzip member, and how far `within` that member it starts. */
  place?: { offset: number; within: number };
  /** The first finding which shows that the bytes are not as they were written. An audit stores it. */
  damage?: Message;
}
