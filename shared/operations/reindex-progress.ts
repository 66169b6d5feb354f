import type { Holdings } from "../crawls/carrel.ts";
import type { ObjectStore } from "../storage/object-store.ts";
import { readJson } from "../storage/read-json.ts";

export const LAST = "reindex/last.json";

export interface Batch {
  ids: string[];
  sent: boolean;
}

/** A crawl whose file could not be read, so that it has only what the old generation held. */
export interface Carried {
  crawl: string;
  key: string;
  reason: string;
}

export interface Outcome {
  generation: string;
  at: string;
  crawls: number;
  carried: Carried[];
}

/** How far the building of one generation has come. If it is lost, crawls are only read again. */
export class Progress {
  readonly #folder: string;

  constructor(
    private readonly derived: ObjectStore,
    readonly generation: string,
  ) {
    this.#folder = `reindex/${generation}/`;
  }

  batch(): Promise<Batch | undefined> {
    return readJson(this.derived, `${this.#folder}batch.json`);
  }

  setBatch(batch: Batch): Promise<void> {
    return this.derived.put(`${this.#folder}batch.json`, JSON.stringify(batch));
  }

  async batchIsDone(): Promise<boolean> {
    for (const id of (await this.batch())?.ids.toReversed() ?? []) if (!(await this.has(id))) return false;
    return true;
  }

  async has(crawl: string): Promise<boolean> {
    return Boolean(await this.derived.get(`${this.#folder}done/${crawl}`));
  }

  async add(crawl: string, carried?: Carried): Promise<void> {
    if (carried) await this.derived.put(`${this.#folder}carried/${crawl}`, JSON.stringify(carried));
    await this.derived.put(`${this.#folder}done/${crawl}`, "done");
  }

  async done(): Promise<Set<string>> {
    const ids = new Set<string>();
    for await (const { key } of this.derived.list(`${this.#folder}done/`)) ids.add(key.replace(/.*\//, ""));
    return ids;
  }

  async carried(): Promise<Carried[]> {
    const all: (Carried | undefined)[] = [];
    for await (const { key } of this.derived.list(`${this.#folder}carried/`))
      all.push(await readJson(this.derived, key));
    return all.filter((one) => one !== undefined);
  }

  forget(): Promise<void> {
    return this.derived.deleteAll(this.#folder);
  }
}

/** How far a rebuild that is under way has come, and how the last one ended. */
export async function reindexState({ catalog, derived, index }: Holdings) {
  const generation = await index.nextGeneration();
  const underWay = generation && {
    done: (await new Progress(derived, generation).done()).size,
    of: (await catalog.crawlIds()).length,
  };
  return { underWay: underWay || null, last: (await readJson<Outcome>(derived, LAST)) ?? null };
}
