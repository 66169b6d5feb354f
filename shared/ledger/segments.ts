import { connect, flag, type Node } from "./node.ts";

/** Gathers each segmented record, and checks that its segments add up. */
export function linkSegments(nodes: readonly Node[], byId: Map<string, Node>): void {
  const records = new Map<string | Node, Node[]>();
  for (const node of nodes) {
    if (!node.segment) continue;
    const isContinuation = node.type === "continuation";
    const origin = isContinuation ? node.segmentOrigin : node.id;
    if (isContinuation)
      connect({
        kind: "continuation-of",
        basis: "record-id",
        from: node,
        to: byId.get(origin ?? "") ?? origin ?? null,
      });
    const segments = records.get(origin ?? node) ?? [];
    records.set(origin ?? node, segments);
    segments.push(node);
  }
  for (const segments of records.values()) {
    const fault = faultOf(segments.sort((a, b) => (a.segment?.number ?? 0) - (b.segment?.number ?? 0)));
    for (const node of segments) {
      if (fault) flag(node, "segments-incomplete", fault);
      else if (node.segment) node.segment.adds_up = true;
    }
  }
}

function faultOf(segments: Node[]): string | undefined {
  if (segments.every(({ type }) => type === "continuation")) return "The first segment is not in these files";
  const wrong = segments.findIndex(({ segment }, i) => segment?.number !== i + 1);
  if (wrong >= 0) return `The segments do not count up from 1: place ${wrong + 1} has another number`;
  const total = segments.at(-1)?.segment?.total_length ?? null;
  if (total === null) return "The last segment, which gives the total length, is not in these files";
  const sum = segments.reduce((bytes, { blockLength }) => bytes + blockLength, 0);
  return sum === total
    ? undefined
    : `The segments hold ${sum} bytes, and their total length is given as ${total}`;
}
