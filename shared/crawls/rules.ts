import { isRecent } from "../base/clock.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Curation } from "../model/actions.ts";
import { type Audience, compileScope, EVERYTHING, type Scope } from "../model/scope.ts";
import { restricted, type Withdrawn } from "../model/withdrawn.ts";
import type { SearchIndex } from "../search/search-index.ts";
import { checkPair } from "./installation.ts";

/** No reader acts on rules that it began to read longer ago than this. */
export const RULES_MAX_AGE_MS = 2000;

export interface Decision {
  scope: Scope;
  curation: Curation;
}

/** The one access decision. It throws when the rules cannot be read; it never falls back on older ones. */
export class Rules {
  #latest?: { since: number; read: Promise<[Curation, Withdrawn[]]> };

  constructor(
    private readonly catalog: Catalog,
    private readonly index: SearchIndex,
  ) {}

  async decide(audience: Audience, groups?: readonly string[]): Promise<Decision> {
    if (!this.#latest || !isRecent(this.#latest.since, RULES_MAX_AGE_MS)) {
      this.#latest = { since: Date.now(), read: this.#read() };
    }
    const [curation, ledThrough] = await this.#latest.read;
    return { scope: compileScope(curation, audience, groups, ledThrough), curation };
  }

  async #read(): Promise<[Curation, Withdrawn[]]> {
    const [curation] = await Promise.all([this.catalog.curation(), checkPair(this.catalog, this.index)]);
    return [curation, await this.index.ledThrough(restricted(curation, EVERYTHING).withdrawn)];
  }
}
