import { ENGLISH } from "../../shared/base/english.ts";
import { english } from "../../shared/base/messages.ts";

const isCoded = (value) =>
  Object.hasOwn(ENGLISH, value?.code ?? "") &&
  Object.keys(value).every((key) => ["code", "values"].includes(key));

/** The messages whose `cause` is a library's own text. */
const QUOTING = [
  "body-damaged",
  "deflate-damaged",
  "document-unparsable",
  "gzip-damaged",
  "member-unparsable",
  "zip-directory-damaged",
];
/** The fields that hold what an archive says of itself. */
const QUOTED = ["provenance", "attachments", "thumbnail", "signer", "limit"];

function sentencesIn(value) {
  if (typeof value === "string") return /[a-z] [a-z]/i.test(value) ? [value] : [];
  if (QUOTING.includes(value?.code) && typeof value.values?.cause === "string") return [];
  return Object.entries(value ?? {}).flatMap(([key, inner]) =>
    QUOTED.includes(key) ? [] : [...sentencesIn(key), ...sentencesIn(inner)],
  );
}

/** The strings of several words in a catalog, and the codes that it holds. */
export async function wordsStored({ store }) {
  const objects = [];
  const codes = new Set();
  const noteCode = (_, value) => (isCoded(value) ? codes.add(value.code) && value : value);
  for await (const { key } of store.list(""))
    if (key.endsWith(".json")) objects.push(JSON.parse(await store.get(key), noteCode));
  return { sentences: sentencesIn(objects), codes: [...codes] };
}

/** A copy of a stored value with English in the place of each message. */
export function worded(value) {
  if (isCoded(value)) return english(value);
  if (Array.isArray(value)) return value.map(worded);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, worded(inner)]));
}
