import type { KeyRange } from "../formats/url-key.ts";
import type { Crawl } from "../model/crawl.ts";
import type { Capture, Captured, Page, PageSummary } from "../model/documents.ts";
import type { Scope } from "../model/scope.ts";
import type { Withdrawn } from "../model/withdrawn.ts";
import type { Matches, MatchRequest, ScanRequest } from "./matches.ts";
import type { PreparedPage } from "./prepare-page.ts";

/** Which catalog an index belongs to. It is `confirmed` once that catalog is known to hold the id. */
export interface Claim {
  id: string;
  confirmed: boolean;
}

export interface CaptureQuery {
  /** In key order, as `keyRanges` gives them. Each takes a request of its own, which `keys` and `ids` do not. */
  ranges?: readonly KeyRange[];
  keys?: readonly string[];
  ids?: readonly string[];
  collection?: string;
  crawl?: string;
  /** Inclusive times. */
  from?: string;
  to?: string;
  /** Last first. */
  reverse?: boolean;
  limit?: number;
}

/** All conditions must hold. Hidden pages are included. */
export interface PageQuery {
  collection?: string;
  crawl?: string;
  revision?: string;
  ids?: readonly string[];
  keys?: readonly string[];
  /** Only revisits, or only pages that are not. */
  revisit?: boolean;
  /** Only pages whose own record is a redirect. */
  redirect?: true;
  standing?: Page["standing"];
  textFrom?: Page["textFrom"];
  /** Only ids after this one. */
  after?: string;
  limit: number;
}

export interface CrawlQuery {
  collection?: string;
  /** Only crawls whose `dependsOn` has this id. */
  dependsOn?: string;
  offset?: number;
  limit: number;
}

export interface CollectionTotals {
  id: string;
  crawls: number;
  pages: number;
  captures: number;
  /** Of the files that are not missing. */
  bytes: number;
  span?: { from: string; to: string };
}

export interface Reach {
  captures: number;
  pages: number;
  /** With those that only redirect to it or revisit it. Counted up to 1,000. */
  crawls: number;
  /** The first 20 captures. */
  sample: Capture[];
  /** The first 20 pages that go with those, as their revisits or as redirects to them. */
  borrowers: Pick<Captured, "crawl" | "url" | "timestamp">[];
}

/** Pages, captures and a copy of each crawl's record. Before `setUp` has ever run, it reads as empty. */
export interface SearchIndex {
  /** For messages. Holds no credentials. */
  readonly location: string;

  /** Creates the first generation, claimed for `installation`, unless there is one. Gives the claim that stands. */
  setUp(installation: string): Promise<Claim>;
  confirm(): Promise<void>;
  claim(): Promise<Claim | undefined>;
  /** Whether it was made with another layout than this Carrel's. If so, it keeps its claim, but reads as empty. */
  isOutdated(): Promise<boolean>;
  /** Changes `rulesStamp`, which tells readers that rules which they read earlier may not cover what follows. */
  stampRules(): Promise<void>;
  rulesStamp(): Promise<string>;
  /** Of a server, to which the ids of all hidden crawls would otherwise go with each query. */
  readonly hiddenCrawls?: { store(hidden: () => Promise<readonly string[]>): Promise<void> };

  /** Durable once they resolve, but readers need not see them before `refresh`. */
  putCaptures(captures: readonly Capture[]): Promise<void>;
  putPages(pages: readonly PreparedPage[]): Promise<void>;
  refresh(): Promise<void>;
  /** Readers see these two at once. */
  putCrawl(crawl: Crawl): Promise<void>;
  /** Does as `refresh`, and drops a crawl's pages and captures, but for those of one revision. */
  dropDocuments(crawl: string, keepRevision?: string): Promise<void>;
  /** Drops the copy of a crawl's record. Readers see that at once. */
  dropCrawl(crawl: string): Promise<void>;

  match(scope: Scope, request: MatchRequest): Promise<Matches>;
  /** Every matching page by time and id, to any depth. */
  scan(scope: Scope, request: ScanRequest): AsyncIterable<PageSummary>;
  /** By key, time and id, to any depth. */
  captures(scope: Scope, query: CaptureQuery): AsyncIterable<Capture>;
  /** By id. */
  pages(scope: Scope, query: PageQuery): Promise<Page[]>;
  /** For each payload, a page that has it and is no revisit: the earliest, then the lowest id. */
  originals(
    scope: Scope,
    payloads: readonly string[],
    within: Pick<PageQuery, "collection" | "crawl" | "revision">,
  ): Promise<Page[]>;
  /** This and the next three leave out of records and totals what is withdrawn from the reader. */
  crawl(scope: Scope, id: string): Promise<Crawl | undefined>;
  /** Latest capture first (`span.to`, else `added`), then by id, to any depth. */
  crawls(scope: Scope, query: CrawlQuery): Promise<{ total: number; crawls: Crawl[] }>;
  /** Every crawl, in any order. */
  eachCrawl(scope: Scope, collection?: string): AsyncIterable<Crawl>;
  /** By id. */
  collections(scope: Scope): Promise<CollectionTotals[]>;
  /** By id: one revision's captures or pages. */
  documentsOf(scope: Scope, crawl: Crawl, table: "captures" | "pages"): AsyncIterable<Captured>;
  /** A rule for each page that redirects took by way of a capture which these rules withdraw. */
  ledThrough(rules?: readonly Withdrawn[]): Promise<Withdrawn[]>;
  /** What a rule would withdraw. */
  reach(scope: Scope, rule: Withdrawn | { crawls: string[] }): Promise<Reach>;

  close(): Promise<void>;
}
