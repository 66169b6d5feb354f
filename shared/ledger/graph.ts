import { connect, flag, type Node } from "./node.ts";
import { linkRevisits } from "./revisits.ts";
import { linkSegments } from "./segments.ts";

const CAPTURE_TYPES = ["response", "resource", "revisit"];

/** Links the records of a review to each other, and flags those whose links are lacking. */
export function resolveGraph(nodes: readonly Node[]): void {
  const byId = indexIds(nodes);
  for (const node of nodes) {
    for (const id of node.concurrentTo) {
      const peer = byId.get(id);
      const both_sides = Boolean(node.id && peer?.concurrentTo.includes(node.id));
      connect({ kind: "concurrent-to", basis: "record-id", from: node, to: peer ?? id, both_sides });
      if (!peer)
        flag(node, "reference-missing", "WARC-Concurrent-To names a record that is not in these files");
    }
    if (node.type !== "revisit") linkReference(node, byId);
  }
  linkByUri(nodes);
  linkRevisits(nodes, byId);
  linkSegments(nodes, byId);
}

function indexIds(nodes: readonly Node[]): Map<string, Node> {
  const byId = new Map<string, Node>();
  const flagged = new Set<Node>();
  for (const node of nodes) {
    if (!node.id) continue;
    const first = byId.get(node.id);
    if (!first) {
      byId.set(node.id, node);
      continue;
    }
    flag(node, "id-duplicate", `Record ${first.number} has the same id`);
    if (!flagged.has(first)) flag(first, "id-duplicate", `Record ${node.number} has the same id`);
    flagged.add(first);
  }
  return byId;
}

function linkReference(node: Node, byId: Map<string, Node>): void {
  const { refersTo: id } = node;
  const isConversion = node.type === "conversion";
  const named = id ? byId.get(id) : undefined;
  const target = named === node ? undefined : named;
  if (id)
    connect({
      kind: isConversion ? "conversion-of" : "refers-to",
      basis: "record-id",
      from: node,
      to: target ?? id,
    });
  if (target) return;
  if (isConversion)
    flag(node, "conversion-source-missing", "No record in these files is named as the conversion's source");
  else if (id) flag(node, "reference-missing", "WARC-Refers-To names no other record in these files");
}

/** Links and flags the records that are tied to a capture only by their URI. */
function linkByUri(nodes: readonly Node[]): void {
  const sought = (node: Node) => {
    if (node.type === "revisit" || node.refersTo) return undefined;
    const isLoose = !node.edges && ["request", "metadata", "conversion"].includes(node.type ?? "");
    return node.refersToUri ?? (isLoose ? node.uri : undefined);
  };
  const loose = nodes.flatMap((node, i) => {
    const uri = sought(node);
    return uri ? [{ node, uri, neighbours: [nodes[i + 1], nodes[i - 1]] }] : [];
  });
  const isCapture = (node?: Node) => CAPTURE_TYPES.includes(node?.type ?? "");
  const captures = new Map<string | undefined, Node | undefined>(loose.map(({ uri }) => [uri, undefined]));
  for (const node of nodes)
    if (isCapture(node) && captures.has(node.uri) && !captures.get(node.uri)) captures.set(node.uri, node);
  for (const { node, uri, neighbours } of loose) {
    const capture = neighbours.find((other) => isCapture(other) && other?.uri === uri) ?? captures.get(uri);
    if (!capture || capture === node) {
      if (node.refersToUri)
        flag(node, "reference-missing", "WARC-Refers-To-Target-URI names no other capture in these files");
      continue;
    }
    connect({
      kind: node.refersToUri ? "refers-to" : "same-uri",
      basis: "uri-text",
      from: node,
      to: capture,
    });
    flag(node, "uri-only-association", `Only the text of a URI ties this to record ${capture.number}`);
  }
}
