import { SetupError } from "../../errors.ts";
import type { Table } from "../conditions.ts";
import type { Claim } from "../search-index.ts";
import { type OpenSearchClient, OpenSearchError } from "./client.ts";
import { indexDefinition } from "./mappings.ts";

/** Gives nothing in place of one kind of refusal. */
function unless(type: string) {
  return (error: unknown): undefined => {
    if (!(error instanceof OpenSearchError && error.type === type)) throw error;
  };
}

const unlessAbsent = unless("index_not_found_exception");

/**
 * A generation is three indexes, such as `carrel-pages-1`, each behind an alias, such as `carrel-pages`.
 * That of crawls is made last and holds the claim, so a generation with a claim was once whole.
 */
export class Generations {
  constructor(
    private readonly client: OpenSearchClient,
    private readonly prefix: string,
  ) {}

  alias(table: Table): string {
    return `${this.prefix}-${table}`;
  }

  async claim(): Promise<Claim | undefined> {
    return (await this.#metaOf("crawls"))?.claim;
  }

  /** Racing callers all try the same names, and OpenSearch lets only one create each. */
  async setUp(installation: string): Promise<Claim> {
    const standing = await this.claim();
    for (const table of ["pages", "captures", "crawls"] as const) {
      if (await this.#metaOf(table)) continue;
      if (standing) throw this.#incomplete(table);
      const meta = table === "crawls" ? { claim: { id: installation, confirmed: false } } : {};
      const body = indexDefinition(table, this.alias(table), meta);
      await this.client
        .send("write", { method: "PUT", path: `/${this.alias(table)}-1`, body })
        .catch(unless("resource_already_exists_exception"));
    }
    return standing ?? this.#existingClaim();
  }

  async confirm(): Promise<void> {
    const body = { _meta: { claim: { ...(await this.#existingClaim()), confirmed: true } } };
    await this.client.send("write", { method: "PUT", path: `/${this.alias("crawls")}/_mapping`, body });
  }

  /** Gives nothing if no generation exists. One with a part missing must not pass for empty. */
  async ifPresent<Result>(table: Table, work: () => Promise<Result>): Promise<Result | undefined> {
    const result = await work().catch(unlessAbsent);
    if (result !== undefined || !(await this.claim())) return result;
    // It may have been set up in the meantime.
    const again = await work().catch(unlessAbsent);
    if (again === undefined) throw this.#incomplete(table);
    return again;
  }

  async #existingClaim(): Promise<Claim> {
    const claim = await this.claim();
    if (!claim)
      throw this.client.fault(`has no index of Carrel's under the alias ${this.alias("crawls")}`, false);
    return claim;
  }

  async #metaOf(table: Table): Promise<{ claim?: Claim } | undefined> {
    type Reply = Record<string, { mappings: { _meta?: { claim?: Claim } } }>;
    const path = `/${this.alias(table)}/_mapping`;
    const reply = await this.client.send<Reply>("read", { method: "GET", path }).catch(unlessAbsent);
    return reply && (Object.values(reply)[0]?.mappings._meta ?? {});
  }

  #incomplete(table: Table): SetupError {
    return new SetupError(
      `the search index at ${this.client.address} has lost ${this.alias(table)}. ` +
        `Delete the other indexes behind ${this.alias("pages")}, ${this.alias("captures")} and ` +
        `${this.alias("crawls")}, and Carrel will build them again from the archive`,
    );
  }
}
