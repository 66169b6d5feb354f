import type { Audience } from "../access/scope.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { type Crawl, fileNameOf } from "../catalog/crawl.ts";
import { csvLine } from "../formats/csv.ts";
import { type FixityEvent, isCheck } from "./event.ts";
import { eventsOf } from "./history.ts";
import { eventDetails } from "./wording.ts";

export interface History {
  crawl: Crawl;
  events: FixityEvent[];
}

const COLUMNS =
  "crawl collection key event time type by result package signature bytes sha256 baseline_sha256 version details";

/**
 * A crawl's events as an audience may see them. Readers get results and hashes, but no former key, curator's
 * name, place in the bucket or URL, which may be of a page that has been withdrawn.
 */
export async function historyOf(catalog: Catalog, crawl: Crawl, audience: Audience): Promise<History> {
  const events = await eventsOf(catalog, crawl.id);
  if (audience !== "public") return { crawl, events };
  const forReaders = (event: FixityEvent): FixityEvent => {
    const common = {
      key: fileNameOf(crawl),
      by: ["ingest", "schedule"].includes(event.by) ? event.by : "curator",
      note: undefined,
    };
    if (event.type === "removal") return { ...event, ...common };
    const found = event.found && { ...event.found, faults: [], versionId: undefined };
    return {
      ...event,
      ...common,
      found,
      ...(isCheck(event) && { damage: [], restore: undefined }),
    } as FixityEvent;
  };
  return { crawl, events: events.map(forReaders) };
}

export async function* historiesOf(
  catalog: Catalog,
  crawls: Crawl[],
  audience: Audience,
): AsyncGenerator<History> {
  for (const crawl of crawls.toSorted((a, b) => a.source.key.localeCompare(b.source.key)))
    yield historyOf(catalog, crawl, audience);
}

/** A row for each event, and one for each file that has none yet. */
export async function* csvReport(histories: AsyncIterable<History>): AsyncGenerator<string> {
  const columns = COLUMNS.split(" ");
  yield `\ufeff${csvLine(columns)}`;
  for await (const { crawl, events } of histories) {
    const rows =
      events.length > 0 ? events.map(rowOf) : [{ key: crawl.source.key, details: "Not checked yet" }];
    for (const row of rows) {
      const cells: Record<string, string | number | undefined> = {
        crawl: crawl.id,
        collection: crawl.collection,
        ...row,
      };
      yield csvLine(columns.map((column) => cells[column]));
    }
  }
}

function rowOf(event: FixityEvent) {
  const { id, at, type, by, key } = event;
  const { found, expected } = event.type === "removal" ? { found: undefined, expected: undefined } : event;
  return {
    ...{ key, event: id, time: at, type, by },
    result: isCheck(event) ? event.result : undefined,
    // What a changed file makes of its manifest is no verdict on how it arrived.
    package: isCheck(event) && event.result === "MODIFIED" ? undefined : found?.package,
    signature: found?.signature.verdict,
    bytes: found?.size,
    sha256: found?.sha256,
    baseline_sha256: type === "audit" ? expected : found?.sha256,
    version: found?.versionId,
    details: eventDetails(event).join("\n"),
  };
}
