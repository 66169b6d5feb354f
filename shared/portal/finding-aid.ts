import type { CollectionFields } from "../model/actions.ts";
import type { Crawl } from "../model/crawl.ts";
import type { CollectionTotals } from "../search/search-index.ts";
import { period } from "../web/wording.ts";

const MOST_VALUES = 5;

export interface Statement {
  values: string[];
  /** Absent for a curator's own words. */
  source?: string;
}

/** What a curator has left unsaid is taken from the crawls as the page is made, so it can replace nothing. */
export function findingAid(fields: CollectionFields, { span }: CollectionTotals, crawls: Crawl[]) {
  const stated = (name: "description" | "creator" | "operator" | "rights" | "subjects") =>
    crawls.flatMap(({ provenance }) => provenance?.[name] || []);
  const fill = (
    own: string | string[] | undefined,
    found: string[],
    source: string,
    most = MOST_VALUES,
  ): Statement => {
    if (own?.length) return { values: [own].flat() };
    const distinct = [...new Set(found)];
    return {
      values: distinct.slice(0, most),
      source: distinct.length > most ? `${source}, among others` : source,
    };
  };
  const manifests = "from the crawls’ manifests";
  const creators = stated("creator");
  return {
    description: fill(fields.description, stated("description"), manifests, 1),
    creator:
      creators.length > 0
        ? fill(fields.creator, creators, manifests)
        : fill(fields.creator, stated("operator"), "from the operator in warcinfo records"),
    dates: fill(fields.dates, span ? [period(span)] : [], "from the captures"),
    rights: fill(fields.rights, stated("rights"), manifests),
    subjects: fill(
      fields.subjects,
      stated("subjects").flatMap((list) => list.split("; ")),
      manifests,
      20,
    ),
  };
}

export type FindingAid = ReturnType<typeof findingAid>;
