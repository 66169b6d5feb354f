import { groupBy } from "../base/iterables.ts";
import { connect, flag, type Node } from "./node.ts";

/** Links each continuation to its first segment, and says whether a record's segments add up. */
export function linkSegments(nodes: readonly Node[], byId: Map<string, Node>): void {
  for (const node of nodes) {
    if (node.type !== "continuation") continue;
    const to = byId.get(node.segmentOrigin ?? "") ?? node.segmentOrigin ?? null;
    connect({ kind: "continuation-of", basis: "record-id", from: node, to });
  }
  for (const { segments, fault } of segmentedRecords(nodes)) {
    for (const node of segments) {
      if (fault) flag(node, "segments-incomplete", fault);
      else if (node.segment) node.segment.adds_up = true;
    }
  }
}

/** The segments of each record in their order, and why they do not add up. */
export function segmentedRecords(nodes: readonly Node[]): { segments: Node[]; fault?: string }[] {
  const originOf = (node: Node) => (node.type === "continuation" ? node.segmentOrigin : node.id) ?? node;
  const segmented = nodes.filter(({ segment }) => segment);
  const records = groupBy(segmented, originOf);
  return [...records.values()].map((segments) => {
    segments.sort((a, b) => (a.segment?.number ?? 0) - (b.segment?.number ?? 0));
    return { segments, fault: faultOf(segments) };
  });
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
