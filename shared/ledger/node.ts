import { urlKey } from "../formats/url-key.ts";
import { digestInHex } from "../formats/warc/digest.ts";
import type { Entry, Link, References, Segment } from "./entry.ts";
import { type Code, type Finding, finding } from "./findings.ts";

/** What the graph keeps of a record. */
export interface Node extends References {
  number: number;
  /** In the unpacked file. */
  offset: number;
  id?: string;
  type?: string;
  uri?: string;
  date?: string;
  /** `algorithm:hex` of the payload that the record holds or, for a revisit, stands for. */
  digests: string[];
  blockLength: number;
  segment?: Segment;
  edges?: Edge[];
  findings?: Finding[];
}

/** `to` is an id, or null, if the record that it leads to was not found. */
export interface Edge extends Pick<Link, "kind" | "basis" | "both_sides" | "digest"> {
  from: Node;
  to: Node | string | null;
}

export function digestsOf(entry: Entry): string[] {
  return entry.digests.flatMap(({ field, algorithm, declared, computed, outcome }) => {
    const hex = computed ?? (outcome === "mismatch" ? "" : digestInHex(declared ?? ""));
    return field === "payload" && algorithm && hex ? [`${algorithm}:${hex}`] : [];
  });
}

export function nodeOf(entry: Entry, references: References): Node {
  const { block } = entry.spans;
  const node: Node = {
    number: entry.number,
    offset: entry.spans.record?.start ?? 0,
    id: entry.record_id ?? undefined,
    type: entry.type ?? undefined,
    uri: entry.target_uri ?? undefined,
    date: entry.repairs.find(({ field }) => field === "warc_date")?.used ?? entry.warc_date ?? undefined,
    digests: digestsOf(entry),
    blockLength: block ? block.end - block.start : 0,
    segment: entry.segment ?? undefined,
    ...references,
  };
  // A copy, as a string cut from a header would keep that whole header in memory.
  return JSON.parse(JSON.stringify(node));
}

export function connect(edge: Edge): void {
  const { from, to } = edge;
  for (const node of to && typeof to === "object" && to !== from ? [from, to] : [from]) {
    if (node.edges) node.edges.push(edge);
    else node.edges = [edge];
  }
}

export function flag(node: Node, code: Code, message: string): void {
  node.findings ??= [];
  node.findings.push(finding(code, message, node.offset));
}

export function linksOf(node: Node): Link[] {
  return (node.edges ?? []).map(({ from, to, kind, basis, both_sides, digest }) => {
    const other = from === node ? to : from;
    const found = typeof other === "string" ? null : other;
    return {
      kind,
      direction: from === node ? "out" : "in",
      basis,
      found: Boolean(found),
      number: found?.number ?? null,
      record_id: typeof other === "string" ? other : (other?.id ?? null),
      uri: compareUris(node.uri, found?.uri),
      both_sides,
      digest,
    };
  });
}

function compareUris(a?: string, b?: string): Link["uri"] {
  if (!a || !b) return null;
  if (a === b) return "same";
  return urlKey(a) === urlKey(b) ? "same-key" : "different";
}
