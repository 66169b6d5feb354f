import type { Carrel } from "../carrel.ts";
import type { Crawl } from "../catalog/crawl.ts";
import { ObjectChangedError } from "../errors.ts";
import { indexHolds, save, withdraw } from "../ingest/commit.ts";
import type { JobOf, Turn, Verdict } from "../jobs/job.ts";
import { loadWork, progressReporter, saveWork, workFolder } from "../jobs/progress.ts";
import { type Check, newCheck, runCheck } from "./check.ts";
import { type FixityEvent, fixityOf, lastReading } from "./event.ts";
import { eventsOf, recordEvent } from "./history.ts";
import { OutOfTime } from "./sums.ts";

/**
 * Checks a revision that has not been read yet, and brings the crawl's record up to its fixity events.
 * Audits cue this and write only events, so the record keeps its one writer.
 */
export async function hashCrawl(carrel: Carrel, job: JobOf<"hash">, turn: Turn): Promise<Verdict> {
  const crawl = await carrel.catalog.crawlAt(job.key);
  // An ingest that is under way queues this job again when it ends.
  if (!crawl || crawl.removed || crawl.status === "queued" || crawl.status === "indexing") return "done";
  // Saving the record into an index that has lost the crawl's pages would hide that loss from the sweep.
  if (!(await indexHolds(carrel, crawl))) return { kind: "ingest", key: job.key };
  const events = await eventsOf(carrel.catalog, crawl.id);
  if ((!crawl.sha256 || events.length === 0) && crawl.status !== "missing") {
    const event = await checkRevision(carrel, crawl, events, turn);
    if (event === "changed") return { kind: "ingest", key: job.key };
    if (event === "more") return "more";
    events.push(event);
  }
  const reading = lastReading(events);
  const sha256 = reading?.revision === crawl.revision ? reading.sha256 : crawl.sha256;
  const current = { ...crawl, sha256, fixity: fixityOf(events) };
  const [was, is] = [crawl, current].map(({ fixity }) => fixity?.baseline?.sha256);
  const indexed = lastReading(events.filter(({ by }) => by === "ingest"))?.sha256;
  // Bytes that changed under the same size and time gave ingest no cue. Once accepted, they are what the index must show.
  if (crawl.status === "indexed" && was !== is && is === sha256 && indexed && indexed !== is) {
    await withdraw(carrel, current, { status: "queued" });
    return { kind: "ingest", key: job.key, whole: true };
  }
  if (JSON.stringify(current) !== JSON.stringify(crawl)) await save(carrel, current);
  return "done";
}

async function checkRevision(
  carrel: Carrel,
  crawl: Crawl,
  events: FixityEvent[],
  turn: Turn,
): Promise<FixityEvent | "more" | "changed"> {
  const check = (await loadWork<Check>(carrel, crawl, "check")) ?? newCheck(crawl.source);
  const report = progressReporter(carrel, crawl);
  const clock = {
    get deadline() {
      return turn.deadline;
    },
    onProgress: (fraction: number) => report({ phase: "hashing", fraction }),
  };
  try {
    const finding = await runCheck(carrel, crawl, events, check, clock);
    const event = await recordEvent(carrel.catalog, crawl.id, {
      ...finding,
      key: crawl.source.key,
      by: "ingest",
    });
    await carrel.derived.deleteAll(workFolder(crawl));
    return event;
  } catch (error) {
    if (error instanceof ObjectChangedError) return "changed";
    if (!(error instanceof OutOfTime)) throw error;
    await saveWork(carrel, crawl, "check", check);
    return "more";
  }
}
