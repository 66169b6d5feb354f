import type { Curation } from "../catalog/actions.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { checkPair } from "../catalog/installation.ts";
import type { SearchIndex } from "../search/search-index.ts";
import { type Audience, compileScope, type Scope } from "./scope.ts";

/** No reader acts on rules that it began to read longer ago than this. */
export const RULES_MAX_AGE_MS = 2000;

export interface Decision {
  scope: Scope;
  curation: Curation;
}

/** The one access decision. It throws when the rules cannot be read; it never falls back on older ones. */
export class Rules {
  #latest?: { since: number; curation: Promise<Curation> };

  constructor(
    private readonly catalog: Catalog,
    private readonly index: SearchIndex,
  ) {}

  async decide(audience: Audience, groups?: readonly string[]): Promise<Decision> {
    if (!this.#latest || Date.now() - this.#latest.since >= RULES_MAX_AGE_MS) {
      this.#latest = { since: Date.now(), curation: this.#read() };
    }
    const curation = await this.#latest.curation;
    return { scope: compileScope(curation, audience, groups), curation };
  }

  async #read(): Promise<Curation> {
    const [curation] = await Promise.all([this.catalog.curation(), checkPair(this.catalog, this.index)]);
    return curation;
  }
}
