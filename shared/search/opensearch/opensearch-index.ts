import { SetupError } from "../../base/errors.ts";
import { hashOf } from "../../base/ids.ts";
import type { Crawl } from "../../model/crawl.ts";
import type { Capture } from "../../model/documents.ts";
import { type Condition, type Table, wordField } from "../conditions.ts";
import { crawlRow, outdated, spanOf } from "../crawl-row.ts";
import { type RebuildableIndex, writeToBoth } from "../generations.ts";
import { IndexReader } from "../index-reader.ts";
import type { Matches, MatchRequest } from "../matches.ts";
import { capturedColumns, type PreparedPage, recordOf } from "../prepare-page.ts";
import type { Claim, CollectionTotals } from "../search-index.ts";
import type { Row, Selection } from "../selection.ts";
import { bulk } from "./bulk.ts";
import { OpenSearchClient } from "./client.ts";
import { Disks } from "./disk.ts";
import { Generations } from "./generations.ts";
import { HiddenCrawls } from "./hidden-crawls.ts";
import { queryOf } from "./query-dsl.ts";
import { rank, rankValues, type SearchReply } from "./rank.ts";

/** Documents dropped by one request, so that it ends well within its timeout. */
const DROP_BATCH = 50_000;
const COLLECTIONS_BATCH = 1000;

export interface OpenSearchOptions {
  url: string;
  /** Begins the name of every index and alias. */
  prefix: string;
  /** SigV4, with the default credentials. */
  sign?: boolean;
}

type Metrics<Name extends string, Value> = Record<Name, { value: Value }>;
type CollectionBucket = { key: { id: string }; doc_count: number } & Metrics<
  "pages" | "captures" | "bytes",
  number
> &
  Metrics<"from" | "to", number | null>;

/** Reads use only `POST /<alias>/_search` and `GET /<alias>/_mapping`. */
export class OpenSearchIndex extends IndexReader implements RebuildableIndex {
  readonly location: string;
  readonly #client: OpenSearchClient;
  readonly #generations: Generations;
  readonly next: OpenSearchIndex;
  readonly disks: Disks;
  readonly hiddenCrawls: HiddenCrawls;

  /** `live` is given only for the next generation's index, which shares its connections. */
  constructor(options: OpenSearchOptions, live?: OpenSearchIndex) {
    super();
    const { url, prefix, sign = false } = options;
    if (!/^[a-z0-9][a-z0-9._-]*$/.test(prefix)) {
      throw new SetupError(
        `the index prefix "${prefix}" must be lower-case letters and digits, with . _ or - between`,
      );
    }
    this.#client = live ? live.#client : new OpenSearchClient(url, sign);
    this.disks = live?.disks ?? new Disks(this.#client, sign);
    this.#generations = new Generations(this.#client, prefix, live ? "-next" : "");
    this.hiddenCrawls = new HiddenCrawls(this.#client, `${prefix}-hidden`);
    this.location = `${this.#client.address}/${prefix}-*`;
    this.next = live ? this : new OpenSearchIndex(options, this);
  }

  nextGeneration(): Promise<string | undefined> {
    return this.#generations.next();
  }

  isOutdated(): Promise<boolean> {
    return this.#generations.isOutdated();
  }

  replaceOutdated(): Promise<void> {
    return this.#generations.replaceOutdated();
  }

  beginGeneration(shards?: number): Promise<string> {
    return this.#generations.begin(shards);
  }

  switchGeneration(): Promise<void> {
    return this.#generations.switch();
  }

  cancelGeneration(): Promise<void> {
    return this.#generations.cancel();
  }

  obstacleToRebuild(): Promise<string | undefined> {
    return this.disks.obstacleToCopy([this.#generations.alias("pages"), this.#generations.alias("captures")]);
  }

  setUp(installation: string): Promise<Claim> {
    return this.#generations.setUp(installation);
  }

  confirm(): Promise<void> {
    return this.#generations.confirm();
  }

  async claim(): Promise<Claim | undefined> {
    const claim = await this.#generations.claim();
    this.wasClaimed ||= claim !== undefined;
    return claim;
  }

  stampRules(): Promise<void> {
    return this.#generations.confirm();
  }

  async rulesStamp(): Promise<string> {
    return JSON.stringify((await this.#generations.mappingOf("crawls")) ?? "");
  }

  async putCaptures(captures: readonly Capture[]): Promise<void> {
    return this.#put("captures", captures, (capture) => [
      capture.id,
      { ...capturedColumns(capture), record: recordOf(capture) },
    ]);
  }

  async putPages(pages: readonly PreparedPage[]): Promise<void> {
    return this.#put("pages", pages, ({ id, columns, words, record, packedText }) => [
      id,
      {
        ...columns,
        ...rankValues(columns),
        ...Object.fromEntries(Object.entries(words ?? {}).map(([field, line]) => [wordField(field), line])),
        record,
        packedText: Buffer.from(packedText).toString("base64"),
      },
    ]);
  }

  async refresh(): Promise<void> {
    await Promise.all([this.#refresh("pages"), this.#refresh("captures")]);
  }

  async putCrawl(crawl: Crawl): Promise<void> {
    await writeToBoth<OpenSearchIndex>(this, async (index) => {
      await bulk(this.#client, index.#generations.alias("crawls"), [[crawl.id, crawlRow(crawl)]]);
      await index.#refresh("crawls");
    });
  }

  async dropDocuments(crawl: string, keepRevision?: string): Promise<void> {
    const doomed = outdated(crawl, keepRevision);
    await writeToBoth<OpenSearchIndex>(this, (index) =>
      Promise.all([index.#drop("pages", doomed), index.#drop("captures", doomed)]),
    );
  }

  dropCrawl(crawl: string): Promise<void> {
    return writeToBoth<OpenSearchIndex>(this, (index) => index.#drop("crawls", outdated(crawl)));
  }

  async #drop(table: Table, doomed: Condition): Promise<void> {
    // Deleting finds only what is refreshed, and a round that finds nothing shows that all is gone.
    while (await this.#refresh(table)) {
      const { total, failures } = await this.#client.send<{ total: number; failures: unknown[] }>("write", {
        method: "POST",
        path: `/${this.#generations.alias(table)}/_delete_by_query`,
        querystring: { conflicts: "proceed", max_docs: DROP_BATCH, scroll_size: 5000 },
        body: { query: queryOf(doomed) },
      });
      if (failures.length > 0)
        throw this.#client.fault(`could not drop ${table}: ${JSON.stringify(failures[0])}`, true);
      if (total === 0) return;
    }
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  protected async select({
    table,
    condition,
    order,
    after,
    limit,
    distinct,
    load,
  }: Selection): Promise<Row[]> {
    const reply = await this.#search(table, {
      query: { bool: { filter: await this.#queryOf(condition) } },
      sort: order.map(([column, direction]) => ({ [column]: direction })),
      search_after: after,
      collapse: distinct && { field: distinct },
      size: limit,
      track_total_hits: false,
      _source: { position: false, record: ["record"], text: true }[load],
    });
    return (reply?.hits.hits ?? []).map(({ sort, _source }) => ({
      position: sort,
      record: _source?.record ?? "",
      packedText: Buffer.from(_source?.packedText ?? "", "base64"),
    }));
  }

  protected async count(table: Table, condition: Condition): Promise<number> {
    const reply = await this.#search(table, {
      query: await this.#queryOf(condition),
      size: 0,
      track_total_hits: true,
    });
    return reply?.hits.total.value ?? 0;
  }

  protected async rank(request: MatchRequest): Promise<Matches> {
    const condition = await this.hiddenCrawls.shorten(request.condition);
    return rank((body) => this.#search("pages", body), { ...request, condition });
  }

  protected async totalCrawls(condition: Condition): Promise<CollectionTotals[]> {
    const sums = Object.fromEntries(
      ["pages", "captures", "bytes"].map((field) => [field, { sum: { field } }]),
    );
    const aggs = { ...sums, from: { min: { field: "spanFrom" } }, to: { max: { field: "spanTo" } } };
    const sources = [{ id: { terms: { field: "collection" } } }];
    const totals: CollectionTotals[] = [];
    for (let after: object | undefined; ; ) {
      const reply = await this.#search<{ each: { buckets: CollectionBucket[] } }>("crawls", {
        query: await this.#queryOf(condition),
        size: 0,
        aggs: { each: { composite: { sources, size: COLLECTIONS_BATCH, after }, aggs } },
      });
      const buckets = reply?.aggregations.each.buckets ?? [];
      for (const { key, doc_count: crawls, pages, captures, bytes, from, to } of buckets) {
        const counts = { crawls, pages: pages.value, captures: captures.value, bytes: bytes.value };
        totals.push({ id: key.id, ...counts, ...spanOf(from.value, to.value) });
      }
      if (buckets.length < COLLECTIONS_BATCH) return totals;
      after = buckets.at(-1)?.key;
    }
  }

  async #queryOf(condition: Condition): Promise<object> {
    return queryOf(await this.hiddenCrawls.shorten(condition));
  }

  #put<Item>(
    table: Table,
    items: readonly Item[],
    documentOf: (item: Item) => [string, object],
  ): Promise<void> {
    // Only the last of each id is sent, or a retry could put an earlier one over it.
    const documents = new Map(items.map(documentOf));
    return writeToBoth<OpenSearchIndex>(this, (index) =>
      bulk(this.#client, index.#generations.alias(table), documents),
    );
  }

  #refresh(table: Table): Promise<object | undefined> {
    const path = `/${this.#generations.alias(table)}/_refresh`;
    return this.#generations.ifPresent(table, () =>
      this.#client.send<object>("write", { method: "POST", path }),
    );
  }

  async #search<Aggregations>(table: Table, body: object): Promise<SearchReply<Aggregations> | undefined> {
    if (!(await this.#generations.isReadable())) return undefined;
    const reply = await this.#generations.ifPresent(table, () =>
      this.#client.send<SearchReply<Aggregations>>("read", {
        method: "POST",
        path: `/${this.#generations.alias(table)}/_search`,
        // Replicas score a little differently, so a query keeps to one copy while its results are paged through.
        querystring: { allow_partial_search_results: false, timeout: "15s", preference: copyFor(body) },
        body,
      }),
    );
    return reply ?? this.refuseIfGone();
  }
}

function copyFor(body: { query?: object }): string {
  return hashOf([JSON.stringify(body.query)], 8);
}
