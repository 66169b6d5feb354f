import { parseWebUrl, urlKey } from "../formats/url-key.ts";
import type { Scope } from "../model/scope.ts";
import { all, type Condition, is, type Words, wantedWords } from "./conditions.ts";
import { MAX_FACET_VALUES, MAX_RESULTS, type Matches, sumBy } from "./matches.ts";
import { type ParsedQuery, parseQuery } from "./query/parse-query.ts";
import {
  FACETS,
  type SearchRequest,
  type SearchResult,
  type SearchResults,
  type ValueCount,
} from "./results.ts";
import type { SearchIndex } from "./search-index.ts";
import { hostOf, registrableDomain } from "./site.ts";
import { highlightsIn, snippetOf } from "./words/snippet.ts";

export const DEFAULT_LIMIT = 20;

export async function searchPages(
  index: SearchIndex,
  scope: Scope,
  request: SearchRequest,
): Promise<SearchResults> {
  const { condition, urls, hints } = readRequest(request);
  const offset = clamp(request.offset ?? 0, MAX_RESULTS);
  const limit = clamp(request.limit ?? DEFAULT_LIMIT, MAX_RESULTS - offset);
  const terms = wantedWords(condition);
  const { total, hits, more, counts } = await index.match(scope, {
    condition,
    pinned: urls.map((url) => urlKey(url)),
    sort: request.sort ?? "relevance",
    offset,
    limit,
  });
  const atEnd = offset + limit === MAX_RESULTS;
  if (more && atEnd) {
    hints.push(
      `Results end at ${MAX_RESULTS.toLocaleString("en")}. Narrow the search, or export it to get them all.`,
    );
  }
  return {
    total,
    results: hits.map((hit) => resultOf(hit, terms)),
    more: more && !atEnd,
    facets: {
      collection: commonest(counts.collection),
      site: commonest(counts.site),
      year: commonest(sumBy(counts.month, ({ value }) => value.slice(0, 4))),
      type: commonest(counts.type),
      language: commonest(counts.language),
    },
    timeline: counts.month.toSorted(byValue),
    hints,
    pastedUrl: urls[0],
  };
}

/** The query and its filters as one condition. */
export function readRequest({ q, filters = {} }: Pick<SearchRequest, "q" | "filters">): ParsedQuery {
  const query = parseQuery(q);
  const chosen = [...FACETS, "crawl" as const, "month" as const].map((name): Condition | undefined => {
    const values = filters[name]?.map((value) => asIndexed(name, value));
    if (!values?.length) return undefined;
    if (name !== "year") return is(name, values);
    // As months, any number of years is one clause.
    const years = [...new Set(values)].filter((year) => /^\d{4}$/.test(year));
    if (values.some((year) => !years.includes(year))) query.hints.push("A year is written with four digits.");
    const monthsOf = (year: string) =>
      Array.from({ length: 12 }, (_, i) => `${year}-${`${i + 1}`.padStart(2, "0")}`);
    return is("month", years.flatMap(monthsOf));
  });
  return { ...query, condition: all(query.condition, ...chosen) };
}

/** People type `PDF` and `www.example.org` for what the index calls `pdf` and `example.org`. */
function asIndexed(filter: string, value: string): string {
  if (filter === "collection") return value;
  const host = filter === "site" ? hostOf(parseWebUrl(value)) : "";
  return host ? (registrableDomain(host) ?? host) : value.toLowerCase();
}

function clamp(count: number, most: number): number {
  return Math.min(Math.max(Math.trunc(count) || 0, 0), most);
}

function resultOf({ page, captures }: Matches["hits"][number], terms: Words[]): SearchResult {
  const { id, url, timestamp, title, collection, crawl, type, language, status } = page;
  const inTitle = terms.filter(({ fields }) => fields.includes("title"));
  const inBody = terms.filter(({ fields }) => fields.includes("body"));
  const snippet = snippetOf(page, inBody);
  const highlights = { title: highlightsIn(title, inTitle), snippet: highlightsIn(snippet, inBody) };
  return {
    id,
    url,
    timestamp,
    title,
    snippet,
    highlights,
    collection,
    crawl,
    captures,
    type,
    language,
    status,
  };
}

/** By UTF-8 bytes, as OpenSearch breaks ties. */
function byValue(a: ValueCount, b: ValueCount): number {
  return Buffer.compare(Buffer.from(a.value), Buffer.from(b.value));
}

function commonest(counts: readonly ValueCount[]): ValueCount[] {
  return counts
    .filter(({ value }) => value !== "")
    .sort((a, b) => b.count - a.count || byValue(a, b))
    .slice(0, MAX_FACET_VALUES);
}
