import { isRecent } from "../../base/clock.ts";
import { all, any, type Condition, is, not } from "../conditions.ts";
import type { OpenSearchClient, Request } from "./client.ts";

/** A query names up to this many crawls itself. */
const FEW = 100;
/** Less than the age that rules may have, as the list may lose a crawl that is hidden again just then. */
const REMEMBERED_MS = 1000;
const ID = "crawls";

interface Stored {
  /** OpenSearch's sequence number and primary term. */
  version?: Record<"if_seq_no" | "if_primary_term", number>;
  crawls: Set<string>;
  differences: WeakMap<readonly string[], Difference>;
}
type Difference = { added: string[]; dropped: string[] };
type Reply = { hits: { hits: { _seq_no: number; _primary_term: number; _source: { crawls: string[] } }[] } };

/**
 * One document that lists hidden crawls, so that a query names only those in which its reader's rules differ.
 * It decides nothing by itself. It lies outside the generations, so that no switch takes it from under a query.
 */
export class HiddenCrawls {
  #latest?: { since: number; read: Promise<Stored> };

  constructor(
    private readonly client: OpenSearchClient,
    private readonly index: string,
  ) {}

  /** The rules are read after the list, and the write is conditional, so that older rules never replace newer. */
  async store(hidden: () => Promise<readonly string[]>): Promise<void> {
    const stored = await this.#read();
    const crawls = await hidden();
    const { added, dropped } = differenceOf(stored, crawls);
    if (added.length + dropped.length <= FEW) return;
    const settings = { number_of_shards: 1, auto_expand_replicas: "0-1" };
    await this.#try({
      method: "PUT",
      path: `/${this.index}`,
      body: { settings, mappings: { enabled: false } },
    });
    const querystring = { refresh: true, timeout: "2s", ...(stored.version ?? { op_type: "create" }) };
    await this.#try({ method: "PUT", path: `/${this.index}/_doc/${ID}`, querystring, body: { crawls } });
  }

  /** An equal condition, in which each long list of hidden crawls is a lookup of the stored one. */
  async shorten(condition: Condition): Promise<Condition> {
    if (condition.kind === "not") return { ...condition, of: await this.shorten(condition.of) };
    if ("of" in condition)
      return { ...condition, of: await Promise.all(condition.of.map((part) => this.shorten(part))) };
    if (condition.kind !== "is" || !condition.isReused || condition.values.length <= FEW) return condition;
    if (!this.#latest || !isRecent(this.#latest.since, REMEMBERED_MS))
      this.#latest = { since: Date.now(), read: this.#read() };
    const { column, values } = condition;
    const { added, dropped } = differenceOf(await this.#latest.read, values);
    if (added.length + dropped.length >= values.length) return condition;
    const listed: Condition = { ...condition, storedAt: { index: this.index, id: ID, path: "crawls" } };
    return any(is(column, added), all(listed, not(is(column, dropped))));
  }

  /** A fault only leaves queries longer. An index that exists and a write that lost a race are faults too. */
  #try(request: Request): Promise<Reply | undefined> {
    return this.client.sendOnce<Reply>("read", request).catch(() => undefined);
  }

  async #read(): Promise<Stored> {
    const body = { seq_no_primary_term: true };
    const hit = (await this.#try({ method: "POST", path: `/${this.index}/_search`, body }))?.hits.hits[0];
    const version = hit && { if_seq_no: hit._seq_no, if_primary_term: hit._primary_term };
    return { version, crawls: new Set(hit?._source.crawls), differences: new WeakMap() };
  }
}

function differenceOf({ crawls, differences }: Stored, hidden: readonly string[]): Difference {
  let difference = differences.get(hidden);
  if (!difference) {
    const wanted = new Set(hidden);
    difference = {
      added: hidden.filter((id) => !crawls.has(id)),
      dropped: [...crawls].filter((id) => !wanted.has(id)),
    };
    differences.set(hidden, difference);
  }
  return difference;
}
