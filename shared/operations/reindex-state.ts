import type { Parts } from "../crawls/carrel.ts";
import { FanOut } from "../crawls/jobs/fan-out.ts";
import { readJson } from "../storage/read-json.ts";

export const LAST = "reindex/last.json";

/** A crawl whose file could not be read, so that it has only what the old generation held. */
export interface Carried {
  crawl: string;
  key: string;
  reason: string;
}

export interface ReindexResult {
  generation: string;
  at: string;
  crawls: number;
  carried: Carried[];
}

/** Holds the fan-out that builds a generation. */
export const reindexFolder = (generation: string) => `reindex/${generation}/`;
export const carriedFolder = (generation: string) => `${reindexFolder(generation)}carried/`;

/** How far a rebuild that is under way has come, and how the last one ended. */
export async function reindexState({ catalog, derived, index }: Parts<"catalog" | "derived" | "index">) {
  const generation = await index.nextGeneration();
  const underWay = generation && {
    done: (await new FanOut(derived, reindexFolder(generation)).done()).size,
    of: (await catalog.crawlIds()).length,
  };
  return { underWay: underWay || null, last: (await readJson<ReindexResult>(derived, LAST)) ?? null };
}
