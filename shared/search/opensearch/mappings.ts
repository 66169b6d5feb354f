import { COLUMNS, type Table, WORD_FIELDS } from "../conditions.ts";
import { MAX_RESULTS } from "../matches.ts";

const each = (names: readonly string[], mapping: object) =>
  Object.fromEntries(names.map((name) => [name, mapping]));

const FIELDS = {
  pages: {
    ...each(WORD_FIELDS, { type: "text", analyzer: "whitespace" }),
    ...each(["keyHash", "time", "idStart"], { type: "long", index: false }),
    packedText: { type: "binary" },
  },
  captures: {},
  crawls: {
    dependsOn: { type: "keyword" },
    ...each(["pages", "captures", "bytes", "spanFrom", "spanTo"], { type: "long", index: false }),
  },
};

const SETTINGS = {
  // One result past the last tells whether there are more.
  pages: { max_result_window: MAX_RESULTS + 1 },
  // Lets a lookup in key order stop early.
  captures: { "sort.field": ["key", "timestamp", "id"], codec: "best_compression" },
  crawls: {},
};

/** The body that creates one index of a generation. */
export function indexDefinition(table: Table, alias: string, meta: object) {
  return {
    aliases: { [alias]: {} },
    settings: {
      number_of_shards: 1,
      auto_expand_replicas: "0-1",
      // Ingest refreshes when it commits.
      refresh_interval: "30s",
      max_terms_count: 1_000_000,
      ...SETTINGS[table],
    },
    mappings: {
      _meta: meta,
      dynamic: "strict",
      _source: { includes: ["record", "packedText"] },
      properties: {
        ...each(COLUMNS[table], { type: "keyword" }),
        record: { type: "keyword", index: false, doc_values: false },
        ...FIELDS[table],
      },
    },
  };
}
