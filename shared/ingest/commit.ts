import { originOf } from "../catalog/origin.ts";
import type { Carrel } from "../crawls/carrel.ts";
import { needsScreening } from "../crawls/download-offer.ts";
import { workFolder } from "../crawls/progress.ts";
import { STORED } from "../formats/zip/member.ts";
import { needsCopy } from "../model/access-copy.ts";
import { AWAITED, type Crawl, type Receipt } from "../model/crawl.ts";
import type { Job } from "../model/job.ts";
import { EVERYTHING } from "../model/scope.ts";
import type { Cursor, RevisitFindings, Warc } from "./cursor.ts";
import { revisitJobsFor } from "./dependents.ts";
import { findRequired, REVISIT_WARNINGS } from "./revisits.ts";
import { addTally, emptyTally } from "./tally.ts";
import { warningsIn } from "./warnings.ts";
import { warcPath } from "./work.ts";

/** What a crawl's record holds of a file that has not been read. */
export const UNREAD = {
  pages: 0,
  captures: 0,
  span: undefined,
  packages: [],
  dependsOn: [],
  awaited: undefined,
  revisitTally: undefined,
  receipt: undefined,
  thumbnail: undefined,
  screening: undefined,
  warnings: [],
  error: undefined,
} satisfies Partial<Crawl>;

/** Writes a crawl's record to the catalog, then its copy to the index. */
export async function save({ catalog, index }: Carrel, crawl: Crawl): Promise<Crawl> {
  const saved = { ...crawl, updated: new Date().toISOString() };
  await catalog.saveCrawl(saved);
  await index.putCrawl(saved);
  return saved;
}

/** Whether the index has come as far with a crawl as the catalog has. If only its copy of the record lags, that is mended. */
export async function indexHolds({ index }: Carrel, crawl: Crawl): Promise<boolean> {
  const copy = await index.crawl(EVERYTHING, crawl.id);
  if (copy?.revision !== crawl.revision || copy.status !== crawl.status) return false;
  if (copy.updated !== crawl.updated) await index.putCrawl(crawl);
  return true;
}

export async function commit(carrel: Carrel, crawl: Crawl, cursor: Cursor): Promise<void> {
  const read = recordOfReading(crawl, cursor, await originOf(carrel.catalog, crawl));
  await finish(carrel, await withRevisits(carrel, read, cursor.revisits));
}

/** The crawl's record once its file has been read, but for its revisits. */
export function recordOfReading(crawl: Crawl, cursor: Cursor, origin = crawl.provenance?.origin): Crawl {
  const { pages, captures, ...counts } = cursor.tally;
  return {
    ...crawl,
    ...UNREAD,
    status: "indexed",
    pages,
    captures,
    span: cursor.span,
    packages: cursor.packages.flatMap(({ path }) => (path.length === 1 ? path : [])),
    provenance: { ...cursor.provenance, origin },
    receipt: { ...counts, attachments: cursor.attachments, replay: replayOf(cursor) },
    warnings: warningsIn(cursor.log),
  };
}

function replayOf({ warcs, packages }: Cursor): Receipt["replay"] {
  if (warcs.length === 0) return { possible: false, reason: "The package holds no WARC." };
  const copied = warcs.filter((warc) => warc.copied);
  if (copied.length === 0) return { possible: true };
  const isDeflated = (warc: Warc) => warc.method !== STORED || packages[warc.package]?.workFile;
  const cause = copied.some(isDeflated) ? "Its WARCs are deflated in the ZIP" : "Records share a gzip member";
  return {
    possible: false,
    reason: `${cause}, so they cannot be read by offset.`,
    copied: copied.map((warc) => warcPath(packages, warc)),
  };
}

/** Takes a crawl's pages and captures out of the index, and leaves it listed. */
export async function withdraw(
  carrel: Carrel,
  crawl: Crawl,
  outcome: Pick<Crawl, "status" | "error">,
): Promise<void> {
  await carrel.derived.deleteAll(workFolder(crawl));
  await carrel.index.dropDocuments(crawl.id);
  await finish(carrel, { ...crawl, ...UNREAD, ...outcome });
}

/** The jobs that follow are queued first: if this is killed after the record is saved, no retry would queue them. */
async function finish(carrel: Carrel, crawl: Crawl): Promise<void> {
  const { catalog, index, queue, derived } = carrel;
  const jobs: Job[] =
    crawl.status === "missing" || crawl.sha256 ? [] : [{ kind: "hash", key: crawl.source.key }];
  if (crawl.status === "indexed") jobs.unshift({ kind: "thumbnail", key: crawl.source.key });
  if (needsCopy(crawl)) jobs.unshift({ kind: "copy", key: crawl.source.key });
  if (needsScreening(await catalog.curation(), crawl)) jobs.push({ kind: "screen", key: crawl.source.key });
  jobs.push(...(await revisitJobsFor(index, crawl)));
  if (jobs.length > 0) await queue.send(jobs);
  await save(carrel, crawl);
  await derived.deleteAll(workFolder(crawl));
}

/** The crawl's record with these findings in place of what was last found of its revisits. */
export async function withRevisits(carrel: Carrel, crawl: Crawl, found: RevisitFindings): Promise<Crawl> {
  if (found.tally.pages > 0 || crawl.revisitTally) await carrel.index.refresh();
  await findRequired(carrel, crawl, found);
  const { attachments, replay, ...counts } = crawl.receipt as Receipt;
  const before = { ...counts, pages: crawl.pages, captures: crawl.captures };
  const { pages, captures, ...after } = addTally(
    addTally(before, crawl.revisitTally ?? emptyTally(), -1),
    found.tally,
  );
  for (const list of Object.values(found.awaited ?? {})) list.sort();
  const counted = JSON.stringify(found.tally) !== JSON.stringify(emptyTally());
  return {
    ...crawl,
    pages,
    receipt: { ...after, attachments, replay },
    revisitTally: counted ? found.tally : undefined,
    dependsOn: found.dependsOn.sort(),
    awaited: found.dependsOn.includes(AWAITED) ? found.awaited : undefined,
    warnings: [
      ...crawl.warnings.filter(({ code }) => !REVISIT_WARNINGS.includes(code)),
      ...warningsIn(found.log),
    ],
  };
}
