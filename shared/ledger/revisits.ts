import { parseTime } from "../formats/timestamp.ts";
import type { Link } from "./entry.ts";
import { connect, flag, type Node } from "./node.ts";

const ORIGINAL_TYPES = ["response", "resource", "conversion"];

type Key = [basis: Link["basis"], key: string];

/** Finds the record that holds each revisit's payload. */
export function linkRevisits(nodes: readonly Node[], byId: Map<string, Node>): void {
  const revisits = nodes.filter(({ type }) => type === "revisit");
  if (revisits.length === 0) return;
  const originals = new Map<string, Node | undefined>();
  for (const revisit of revisits) for (const [, key] of soughtKeys(revisit)) originals.set(key, undefined);
  for (const node of nodes.filter(isOriginal)) {
    for (const [, key] of keysOf(node.digests, node.uri, node.date))
      if (originals.has(key) && !originals.get(key)) originals.set(key, node);
  }
  for (const revisit of revisits) {
    const { refersTo: id } = revisit;
    const named = id ? byId.get(id) : undefined;
    if (named && isOriginal(named)) {
      linkOriginal(revisit, named, "record-id");
      continue;
    }
    const [basis, key = ""] = soughtKeys(revisit).find(([, key]) => originals.get(key)) ?? [];
    const original = originals.get(key);
    if (id) connect({ kind: "refers-to", basis: "record-id", from: revisit, to: named ?? id });
    if (basis && original) {
      if (id && !named)
        flag(revisit, "reference-missing", "WARC-Refers-To names a record that is not in these files");
      linkOriginal(revisit, original, basis);
      continue;
    }
    const [strongest = "uri-text"] = soughtKeys(revisit)[0] ?? [];
    if (!id) connect({ kind: "revisit-of", basis: strongest, from: revisit, to: null });
    flag(
      revisit,
      "revisit-unresolved",
      "No record in these files holds the payload that this revisit stands for",
    );
  }
}

function isOriginal({ type }: Node): boolean {
  return ORIGINAL_TYPES.includes(type ?? "");
}

function soughtKeys({ digests, uri, refersToUri, refersToDate, notModified }: Node): Key[] {
  const keys = keysOf(notModified ? [] : digests, refersToUri ?? uri, refersToDate);
  // Another capture of the URI is no stand-in for one that a digest or a date singles out.
  return keys.length > 1 ? keys.filter(([basis]) => basis !== "uri-text") : keys;
}

/** From the strongest evidence to the weakest. */
function keysOf(digests: string[], uri?: string, date?: string): Key[] {
  const second = date && parseTime(date).timestamp.slice(0, 19);
  const dated = uri && second ? [`${second} ${uri}`] : [];
  const places = [...dated, ...(uri ? [`- ${uri}`] : [])];
  return [
    ...[...places, ""].flatMap((place) =>
      digests.map((digest): Key => ["payload-digest", `${digest} ${place}`]),
    ),
    ...places.map((place, i): Key => [i < dated.length ? "uri-and-date" : "uri-text", place]),
  ];
}

function linkOriginal(revisit: Node, original: Node, basis: Link["basis"]): void {
  const digest = revisit.notModified ? "not-compared" : compareDigests(revisit.digests, original.digests);
  const other = `record ${original.number}`;
  connect({ kind: "revisit-of", basis, from: revisit, to: original, digest });
  if (digest === "different")
    flag(revisit, "revisit-mismatch", `The payload of its original, ${other}, has another digest`);
  else if (basis === "uri-text")
    flag(revisit, "uri-only-association", `Only the text of a URI ties this to ${other}`);
  else if (digest === "not-compared" && !revisit.notModified)
    flag(revisit, "revisit-unconfirmed", `It shares no digest algorithm with its original, ${other}`);
}

function compareDigests(claimed: string[], actual: string[]): Link["digest"] {
  if (claimed.some((digest) => actual.includes(digest))) return "same";
  const algorithms = actual.map((digest) => digest.split(":")[0]);
  return claimed.some((digest) => algorithms.includes(digest.split(":")[0])) ? "different" : "not-compared";
}
