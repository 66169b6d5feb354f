import { digestInHex } from "../formats/warc/digest.ts";
import type { Entry } from "./entry.ts";

const UUID = /^urn:uuid:[0-9a-f-]{36}$/i;
const DIGEST = /^(?:(?:md5|sha-?\d+):)?[\w+/=-]+$/i;
const HEX = /^(?:[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128})$/;
const TYPE = /^(?:warcinfo|response|resource|request|metadata|revisit|conversion|continuation|filedesc)$/;
const MEDIA_TYPE = /^(?:application|audio|font|image|message|model|multipart|text|video)\/[\w.+-]+$/;
/** The fields that repeat a header's own text, and the values that are known to say nothing private. */
const FORMS = {
  warc_version: /^(?:ARC|WARC\/[\d.]*)$/,
  warc_date: /^[\d:.TZ+ -]+$/,
  truncated: /^(?:not-recorded|length|time|disconnect|unspecified)$/,
  block_type: MEDIA_TYPE,
  identified_payload_type: MEDIA_TYPE,
};

/** Replaces names and URIs with counted ids: equal ones stay equal, and unlike hashes they cannot be guessed at. */
export function neutraliser(): (entry: Entry) => void {
  const uri = counter("uri");
  const key = counter("key");
  const member = counter("member");
  const record = counter("record");
  const text = counter("text");
  const digest = (value: string) =>
    DIGEST.test(value) && HEX.test(digestInHex(value)) ? value : text(value);
  const id = (value: string | null) => (value && !UUID.test(value) ? record(value) : value);
  return (entry) => {
    entry.file_name = entry.file_id;
    entry.member_name &&= member(`${entry.file_id} ${entry.member_name}`);
    entry.record_id = id(entry.record_id);
    entry.target_uri &&= uri(entry.target_uri);
    entry.uri_key &&= key(entry.uri_key);
    entry.type = neutralType(entry.type);
    entry.payload_digest &&= digest(entry.payload_digest);
    for (const check of entry.digests) check.declared &&= digest(check.declared);
    for (const field of Object.keys(FORMS) as (keyof typeof FORMS)[]) {
      const value = entry[field];
      if (value && !FORMS[field].test(value)) entry[field] = text(value);
    }
    for (const link of entry.links) link.record_id = id(link.record_id);
    for (const repair of entry.repairs) {
      if (repair.field !== "target_uri") continue;
      repair.used = entry.target_uri ?? "";
      repair.raw = `<${repair.used}>`;
    }
  };
}

/** An unknown type gets one fixed name and no counted id, so that the summary can count it in the same way. */
export function neutralType(type: string | null): string | null {
  return type && !TYPE.test(type) ? "extension" : type;
}

function counter(prefix: string): (value: string) => string {
  const numbers = new Map<string, number>();
  return (value) => {
    if (!numbers.has(value)) numbers.set(value, numbers.size + 1);
    return `${prefix}-${numbers.get(value)}`;
  };
}
