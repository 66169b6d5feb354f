import type { Crawl } from "../model/crawl.ts";
import type { Carrel } from "./carrel.ts";

export interface Progress {
  phase: string;
  /** Of the whole job, from 0 to 1. */
  fraction: number;
}

type Derived = Pick<Carrel, "derived">;

/** Where a crawl's jobs keep their cursors and spills. */
export function workFolder({ id }: Pick<Crawl, "id">): string {
  return `work/${id}/`;
}

/** A work file, if it is of the crawl's present revision. */
export async function loadWork<Saved>(
  { derived }: Derived,
  crawl: Crawl,
  name: string,
): Promise<Saved | undefined> {
  const bytes = await derived.get(`${workFolder(crawl)}${name}.json`);
  const { revision, saved } = bytes ? JSON.parse(bytes.toString()) : ({} as never);
  return revision === crawl.revision ? saved : undefined;
}

export function saveWork({ derived }: Derived, crawl: Crawl, name: string, saved: unknown): Promise<void> {
  return derived.put(`${workFolder(crawl)}${name}.json`, JSON.stringify({ revision: crawl.revision, saved }));
}

export function readProgress(carrel: Derived, crawl: Crawl): Promise<Progress | undefined> {
  return loadWork(carrel, crawl, "progress");
}

/** A function to call as often as is handy. It writes at most once a second, and not at all for a short job. */
export function progressReporter(
  carrel: Derived,
  crawl: Crawl,
): (progress: Progress) => Promise<void> | undefined {
  let last = Date.now();
  return (progress) => {
    if (Date.now() - last < 1000) return undefined;
    last = Date.now();
    return saveWork(carrel, crawl, "progress", progress);
  };
}
