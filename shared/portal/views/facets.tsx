import { FACETS, type Facet, type SearchResults, type ValueCount } from "../../search/results.ts";
import { useCollection } from "../../web/parts.tsx";
import {
  activeFilters,
  type Filter,
  type SearchState,
  searchPath,
  toggleFilter,
} from "../../web/search-state.ts";
import { languageName, month, number, typeName } from "../../web/wording.ts";

const SHOWN_AT_FIRST = 6;

const FILTER_WORDS: Record<Filter, { name: string; label(value: string): string }> = {
  collection: { name: "Collection", label: (id) => useCollection(id).title },
  site: { name: "Site", label: String },
  year: { name: "Year", label: String },
  type: { name: "Type", label: typeName },
  language: { name: "Language", label: languageName },
  crawl: { name: "Crawl", label: String },
  month: { name: "Month", label: month },
};

export function ActiveFilters({ state }: { state: SearchState }) {
  const active = activeFilters(state);
  if (active.length === 0) return null;
  return (
    <ul class="chips" aria-label="Filters in use">
      {active.map(([filter, value]) => (
        <li>
          <a class="chip" href={searchPath(toggleFilter(state, filter, value))} rel="nofollow">
            <span class="unseen">Remove filter </span>
            {FILTER_WORDS[filter].name}: <bdi>{FILTER_WORDS[filter].label(value)}</bdi>
            <span aria-hidden="true"> ×</span>
          </a>
        </li>
      ))}
      <li>
        <a href={searchPath({ ...state, filters: {} })} rel="nofollow">
          Clear all filters
        </a>
      </li>
    </ul>
  );
}

export function Facets({ state, facets }: { state: SearchState; facets: SearchResults["facets"] }) {
  return (
    <>
      {FACETS.map((facet) => {
        const values = facets[facet];
        const rest = values.slice(SHOWN_AT_FIRST);
        return values.length === 0 ? null : (
          <details class="facet" open>
            <summary>{FILTER_WORDS[facet].name}</summary>
            <Values state={state} facet={facet} values={values.slice(0, SHOWN_AT_FIRST)} />
            {rest.length > 0 && (
              <details class="more">
                <summary>{number(rest.length)} more</summary>
                <Values state={state} facet={facet} values={rest} />
              </details>
            )}
          </details>
        );
      })}
    </>
  );
}

function Values({ state, facet, values }: { state: SearchState; facet: Facet; values: ValueCount[] }) {
  return (
    <ul>
      {values.map(({ value, count }) => {
        const chosen = state.filters[facet]?.includes(value);
        return (
          <li>
            <a
              href={searchPath(toggleFilter(state, facet, value))}
              rel="nofollow"
              aria-current={chosen ? "true" : undefined}
            >
              {chosen && <span class="unseen">Remove filter </span>}
              <bdi>{FILTER_WORDS[facet].label(value)}</bdi> <span class="count">{number(count)}</span>
            </a>
          </li>
        );
      })}
    </ul>
  );
}
