import { BadInputError } from "../../base/errors.ts";
import type { Capture } from "../../model/documents.ts";

/** A CDX server's values are all strings, and `-` where there is none. */
const READERS = {
  urlkey: ({ key }) => key,
  timestamp: ({ timestamp }) => timestamp.slice(0, 19).replace(/\D/g, ""),
  url: ({ url }) => url,
  mime: ({ mime }) => mime,
  status: ({ status }) => status,
  digest: ({ digest }) => digest,
  length: ({ record }) => record?.length,
  offset: ({ record }) => record?.offset,
  filename: ({ record }) => record?.warc,
  method: ({ method }) => method ?? "GET",
  collection: ({ collection }) => collection,
  crawl: ({ crawl }) => crawl,
} satisfies Record<string, (capture: Capture) => string | number | undefined>;

/** The same fields, and the Wayback Machine's names for three of them. */
const FIELDS = { ...READERS, original: READERS.url, mimetype: READERS.mime, statuscode: READERS.status };

export type Field = keyof typeof FIELDS;
export const ALL_FIELDS = Object.keys(READERS) as Field[];

export function fieldNamed(name: string, parameter: string): Field {
  if (Object.hasOwn(FIELDS, name)) return name as Field;
  const known = ALL_FIELDS.join(", ");
  throw new BadInputError(`"${parameter}" names ${JSON.stringify(name)}, which is not one of ${known}.`);
}

export function fieldOf(capture: Capture, field: Field): string {
  return String(FIELDS[field](capture) ?? "") || "-";
}

/** cdx_toolkit splits a reply at Unicode's other line ends too, which JSON leaves as they are. */
export function jsonLine(capture: Capture, fields: readonly Field[]): string {
  const line = JSON.stringify(Object.fromEntries(fields.map((field) => [field, fieldOf(capture, field)])));
  return line.replace(
    /[\x85\u2028\u2029]/g,
    (end) => `\\u${end.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Spaces separate the values and line ends the rows, so both are escaped within a value. */
export function textLine(capture: Capture, fields: readonly Field[]): string {
  return fields.map((field) => fieldOf(capture, field).replace(/[\s\p{Cc}]/gu, encodeURIComponent)).join(" ");
}

export function cdxjLine(capture: Capture, fields: readonly Field[]): string {
  const leads = (field: Field) => field === "urlkey" || field === "timestamp";
  const rest = fields.filter((field) => !leads(field));
  const parts = [textLine(capture, fields.filter(leads)), rest.length > 0 && jsonLine(capture, rest)];
  return parts.filter(Boolean).join(" ");
}
