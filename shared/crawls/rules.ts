import { isDeepStrictEqual } from "node:util";
import { isRecent } from "../base/clock.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Curation } from "../model/actions.ts";
import { type Audience, compileScope, EVERYTHING, type Scope } from "../model/scope.ts";
import { inForce, restricted, type Withdrawn } from "../model/withdrawn.ts";
import type { SearchIndex } from "../search/search-index.ts";
import { checkPair } from "./installation.ts";

/** No reader acts on rules that it began to read longer ago than this. */
export const RULES_MAX_AGE_MS = 2000;

export interface Decision {
  scope: Scope;
  curation: Curation;
}

/** The rules as they were last read, and the scope that they give each kind of reader. */
interface Compiled {
  curation: Curation;
  /** When the next restriction ends by itself. */
  expires: number;
  withdrawn?: Withdrawn[];
  viaRedirects: Withdrawn[];
  scopes: Map<string, Scope>;
}

/** The one access decision. It throws when the rules cannot be read; it never falls back on older ones. */
export class Rules {
  #latest?: { since: number; stamp: string; read: Promise<Compiled> };
  #compiled?: Compiled;

  constructor(
    private readonly catalog: Catalog,
    private readonly index: SearchIndex,
  ) {}

  async decide(audience: Audience, groups?: readonly string[]): Promise<Decision> {
    const stamp = await this.index.rulesStamp();
    const hasExpired = this.#compiled && Date.now() >= this.#compiled.expires;
    if (this.#latest?.stamp !== stamp || hasExpired || !isRecent(this.#latest.since, RULES_MAX_AGE_MS)) {
      this.#latest = { since: Date.now(), stamp, read: this.#read() };
    }
    const { curation, viaRedirects, scopes } = await this.#latest.read;
    const reader = JSON.stringify([audience, groups]);
    const scope = scopes.get(reader) ?? compileScope(curation, audience, groups, viaRedirects);
    scopes.set(reader, scope);
    return { scope, curation };
  }

  /** Keeps all that was compiled, unless something has changed. */
  async #read(): Promise<Compiled> {
    await checkPair(this.catalog, this.index);
    const curation = await this.catalog.curation();
    const known = this.#compiled;
    let compiled = known?.curation === curation && Date.now() < known.expires ? known : compile(curation);
    const viaRedirects = await this.index.viaRedirects(compiled.withdrawn);
    if (!isDeepStrictEqual(viaRedirects, compiled.viaRedirects))
      compiled = { ...compiled, viaRedirects, scopes: new Map() };
    this.#compiled = compiled;
    return compiled;
  }
}

type RuleStores = { catalog: Catalog; index: SearchIndex };

/** Makes every reader read the rules again at its next request. Call it before indexing what new rules must hide. */
export async function announceRules({ catalog, index }: RuleStores): Promise<void> {
  // The rule may be from an attempt that was killed before it had written the mark.
  await catalog.log.settle();
  await storeHiddenCrawls({ catalog, index });
  await index.stampRules();
}

/** Keeps queries short. Nothing that is shown or hidden depends on it. */
export async function storeHiddenCrawls({ catalog, index }: RuleStores): Promise<void> {
  await index.hiddenCrawls?.store(async () => compileScope(await catalog.curation(), "public").hiddenCrawls);
}

function compile(curation: Curation): Compiled {
  const ends = inForce(curation).flatMap(({ until }) => (until ? Date.parse(until) : []));
  const expires = ends.reduce((first, end) => Math.min(first, end), Number.POSITIVE_INFINITY);
  const { withdrawn } = restricted(curation, EVERYTHING);
  return { curation, expires, withdrawn, viaRedirects: [], scopes: new Map() };
}
