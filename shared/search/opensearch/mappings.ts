import { hashOf } from "../../ids.ts";
import { COLUMNS, type Table, WORD_FIELDS } from "../conditions.ts";
import { MAX_RESULTS } from "../matches.ts";
import type { Claim } from "../search-index.ts";

const each = (names: readonly string[], mapping: object) =>
  Object.fromEntries(names.map((name) => [name, mapping]));

/** Columns and word fields are named apart here, as one name can be both. */
export const wordField = (field: string) => `${field}Words`;

const FIELDS = {
  pages: {
    ...each(WORD_FIELDS.map(wordField), { type: "text", analyzer: "whitespace" }),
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

export const LAYOUT = hashOf([JSON.stringify([COLUMNS, FIELDS, SETTINGS])], 12);

/** The body that creates one index of a generation. */
export function indexDefinition(table: Table, alias: string, claim: Claim, shards = 1) {
  return {
    aliases: { [alias]: {} },
    settings: {
      number_of_shards: table === "crawls" ? 1 : shards,
      auto_expand_replicas: "0-1",
      // Ingest refreshes when it commits.
      refresh_interval: "30s",
      max_terms_count: 1_000_000,
      ...SETTINGS[table],
    },
    mappings: {
      _meta: table === "crawls" ? { claim } : { layout: LAYOUT, shards },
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
