import type { Scope } from "../access/scope.ts";
import type { Crawl } from "../catalog/crawl.ts";
import { all, type Column, type Condition, inScope, is, not, type Table } from "./conditions.ts";
import type { Capture, Page, PageSummary } from "./documents.ts";
import type { Matches, MatchRequest, ScanRequest } from "./matches.ts";
import { unpackPage } from "./prepare-page.ts";
import type { CaptureQuery, CollectionTotals, CrawlQuery, PageQuery } from "./search-index.ts";

const BATCH = 1000;
/** Rows with text, and crawl records, can be large. */
const SMALL_BATCH = 200;

export type Order = readonly (readonly [Column, "asc" | "desc"])[];

export interface Selection {
  table: Table;
  condition: Condition;
  /** Ends with the table's id, so that no two rows tie. */
  order: Order;
  /** Only rows after the one with this `position`. */
  after?: readonly string[];
  limit: number;
  /** The column that narrows the rows most, for an engine that must choose one. */
  lookUpBy?: Column;
  /** Only the first row for each value of this column. */
  distinct?: Column;
  load: "position" | "record" | "text";
}

export interface Row {
  /** Its values in the columns of the order. */
  position: string[];
  record: string;
  packedText: Uint8Array;
}

/** The reads of a search index, built on four that each engine provides. Every scope is applied here. */
export abstract class IndexReader {
  protected abstract select(selection: Selection): Promise<Row[]>;
  protected abstract count(table: Table, condition: Condition): Promise<number>;
  protected abstract rank(request: MatchRequest): Promise<Matches>;
  protected abstract totalCrawls(condition: Condition): Promise<CollectionTotals[]>;

  match(scope: Scope, request: MatchRequest): Promise<Matches> {
    return this.rank({ ...request, condition: all(request.condition, searchable(scope)) });
  }

  async *scan(scope: Scope, { condition, reverse, after }: ScanRequest): AsyncIterable<PageSummary> {
    const rows = this.#rows({
      table: "pages",
      condition: all(condition, searchable(scope)),
      order: orderBy(["timestamp", "id"], reverse),
      after: after && [after.timestamp, after.id],
      load: "record",
    });
    for await (const { record } of rows) yield JSON.parse(record);
  }

  async *captures(scope: Scope, query: CaptureQuery): AsyncIterable<Capture> {
    const { collection, crawl, from, to, reverse } = query;
    // A space sorts before any character of a key or a time, so it turns an included end into an excluded one.
    const times: Condition = { kind: "range", column: "timestamp", from, to: to && `${to} ` };
    const filters = all(
      inScope(scope),
      is("collection", collection),
      is("crawl", crawl),
      from || to ? times : all(),
    );
    const order = orderBy(["key", "timestamp", "id"], reverse);
    let left = query.limit ?? Number.POSITIVE_INFINITY;
    for (let range of reverse ? query.ranges.toReversed() : query.ranges) {
      for (let after: string[] | undefined; left > 0; ) {
        const limit = Math.min(left, BATCH);
        const condition = all({ kind: "range", column: "key", ...range }, filters);
        const rows = await this.select({
          table: "captures",
          condition,
          order,
          after,
          limit,
          lookUpBy: "key",
          load: "record",
        });
        for (const { record } of rows) yield JSON.parse(record);
        left -= rows.length;
        if (rows.length < limit) break;
        after = rows.at(-1)?.position;
        // Shrinking the range spares the engine from passing over earlier keys again.
        range = reverse ? { ...range, to: `${after?.[0]} ` } : { ...range, from: after?.[0] as string };
      }
    }
  }

  async pages(scope: Scope, query: PageQuery): Promise<Page[]> {
    const { ids, keys, crawl, revisit, after, limit } = query;
    const rows = this.#rows({
      table: "pages",
      condition: all(
        within(scope, query),
        is("id", ids),
        is("key", keys),
        is("revisit", revisit?.toString()),
        is("standing", query.standing),
        is("textFrom", query.textFrom),
      ),
      order: orderBy(["id"]),
      after: after === undefined ? undefined : [after],
      limit,
      lookUpBy: ids ? "id" : keys ? "key" : crawl ? "crawl" : revisit ? "revisit" : "id",
      load: "text",
    });
    const pages: Page[] = [];
    for await (const { record, packedText } of rows) pages.push(unpackPage(record, packedText));
    return pages;
  }

  async originals(scope: Scope, payloads: readonly string[], where: Where): Promise<Page[]> {
    const wanted = [...new Set(payloads)].filter(Boolean);
    const pages: Page[] = [];
    for (let at = 0; at < wanted.length; at += SMALL_BATCH) {
      const rows = await this.select({
        table: "pages",
        condition: all(
          within(scope, where),
          is("payload", wanted.slice(at, at + SMALL_BATCH)),
          is("revisit", "false"),
        ),
        order: orderBy(["timestamp", "id"]),
        limit: SMALL_BATCH,
        lookUpBy: "payload",
        distinct: "payload",
        load: "text",
      });
      pages.push(...rows.map(({ record, packedText }) => unpackPage(record, packedText)));
    }
    return pages;
  }

  async crawl(scope: Scope, id: string): Promise<Crawl | undefined> {
    const condition = within(scope, { crawl: id });
    const [row] = await this.select({
      table: "crawls",
      condition,
      order: orderBy(["crawl"]),
      limit: 1,
      load: "record",
    });
    return row && JSON.parse(row.record);
  }

  async crawls(scope: Scope, query: CrawlQuery): Promise<{ total: number; crawls: Crawl[] }> {
    const { collection, dependsOn, offset = 0, limit } = query;
    const condition = all(within(scope, { collection }), is("dependsOn", dependsOn));
    const total = await this.count("crawls", condition);
    const crawls: Crawl[] = [];
    if (offset >= total) return { total, crawls };
    const listing = {
      table: "crawls",
      condition,
      order: [
        ["latest", "desc"],
        ["crawl", "asc"],
      ],
    } as const;
    let after: string[] | undefined;
    for await (const row of this.#rows({ ...listing, limit: offset, load: "position" })) after = row.position;
    for await (const row of this.#rows({ ...listing, after, limit, load: "record" }))
      crawls.push(JSON.parse(row.record));
    return { total, crawls };
  }

  async *eachCrawl(scope: Scope, collection?: string): AsyncIterable<Crawl> {
    const condition = within(scope, { collection });
    const rows = this.#rows({ table: "crawls", condition, order: orderBy(["crawl"]), load: "record" });
    for await (const { record } of rows) yield JSON.parse(record);
  }

  collections(scope: Scope): Promise<CollectionTotals[]> {
    return this.totalCrawls(inScope(scope));
  }

  /** Reads in batches, each from where the last ended, so that no engine's window limits the depth. */
  async *#rows(selection: Omit<Selection, "limit"> & { limit?: number }): AsyncIterable<Row> {
    const { table, load } = selection;
    const batch =
      load === "position" ? 5 * BATCH : load === "text" || table === "crawls" ? SMALL_BATCH : BATCH;
    let { after, limit: left = Number.POSITIVE_INFINITY } = selection;
    while (left > 0) {
      const limit = Math.min(left, batch);
      const rows = await this.select({ ...selection, after, limit });
      yield* rows;
      if (rows.length < limit) return;
      left -= limit;
      after = rows.at(-1)?.position;
    }
  }
}

type Where = Pick<PageQuery, "collection" | "crawl" | "revision">;

function within(scope: Scope, { collection, crawl, revision }: Where): Condition {
  return all(inScope(scope), is("collection", collection), is("crawl", crawl), is("revision", revision));
}

function searchable(scope: Scope): Condition {
  return all(inScope(scope), not(is("standing", "hidden")));
}

function orderBy(columns: Column[], reverse = false): Order {
  return columns.map((column) => [column, reverse ? "desc" : "asc"]);
}
