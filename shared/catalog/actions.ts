export type Access = "public" | "private";

/** What a curator says of a collection. */
export interface CollectionFields {
  title?: string;
  description?: string;
  /** Absent until a curator decides: the collection is not yet published. */
  access?: Access;
}

export type Action =
  | { kind: "set-collection"; collection: string; fields: CollectionFields }
  /** The crawl's bytes came from a private collection, so it stays out of sight while that one is not public. */
  | { kind: "hold-crawl"; crawl: string; heldBy: string }
  | { kind: "release-crawl"; crawl: string };

export type RecordedAction = Action & { at: string; by: string };

/** The outcome of all actions so far. */
export interface Curation {
  collections: Map<string, CollectionFields>;
  /** For each held crawl, the collections that hold it. */
  holds: Map<string, string[]>;
}

export function applyActions(actions: readonly Action[]): Curation {
  const { collections, holds }: Curation = { collections: new Map(), holds: new Map() };
  for (const action of actions) {
    if (action.kind === "set-collection") {
      collections.set(action.collection, { ...collections.get(action.collection), ...action.fields });
    } else if (action.kind === "hold-crawl") {
      holds.set(action.crawl, [...(holds.get(action.crawl) ?? []), action.heldBy]);
    } else {
      holds.delete(action.crawl);
    }
  }
  return { collections, holds };
}
