import type { Carrel } from "../crawls/carrel.ts";
import { loadWork, saveWork, workFolder } from "../crawls/progress.ts";
import { AWAITED, type Crawl } from "../model/crawl.ts";
import type { JobOf, Turn, Verdict } from "../model/job.ts";
import { indexHolds, save, withRevisits } from "./commit.ts";
import { noFindings, type RevisitFindings } from "./cursor.ts";
import { ingest } from "./ingest-job.ts";
import { followRedirects } from "./redirects.ts";
import { resolveRevisits } from "./revisits.ts";

interface Saved {
  found: RevisitFindings;
  after?: string;
  /** Set once the revisits are done. */
  redirects?: { after?: string };
}

/** Another crawl has come or gone, so this one's revisits may have gained or lost their originals. */
export async function lookForOriginals(carrel: Carrel, job: JobOf<"revisits">, turn: Turn): Promise<Verdict> {
  const { catalog, derived, index } = carrel;
  const crawl = await catalog.crawlAt(job.key);
  if (!crawl || crawl.status === "missing" || crawl.status === "failed") return "done";
  if (crawl.status !== "indexed" || !(await indexHolds(carrel, crawl))) {
    // Its ingest may already have passed the pages in question, so that must end first.
    const verdict = await ingest(carrel, { kind: "ingest", key: job.key }, turn);
    return verdict === "done" && (await catalog.crawlAt(job.key))?.updated === crawl.updated
      ? "done"
      : "more";
  }
  // A new cue starts from the first page, whatever an earlier one has done.
  const saved: Saved = (job.hop && (await loadWork<Saved>(carrel, crawl, "revisits/cursor"))) || {
    found: noFindings(),
  };
  if (!saved.after && !saved.redirects)
    await index.putCrawl({ ...crawl, dependsOn: [...crawl.dependsOn, AWAITED], awaited: undefined });
  for await (const _ of steps(carrel, crawl, saved)) {
    if (Date.now() < turn.deadline) continue;
    await saveWork(carrel, crawl, "revisits/cursor", saved);
    return "more";
  }
  await save(carrel, await withRevisits(carrel, crawl, saved.found));
  await derived.deleteAll(`${workFolder(crawl)}revisits/`);
  return "done";
}

async function* steps(carrel: Carrel, crawl: Crawl, saved: Saved): AsyncGenerator<number> {
  if (!saved.redirects) yield* resolveRevisits(carrel, crawl, saved.found, saved);
  saved.redirects ??= {};
  yield* followRedirects(carrel, crawl, saved.redirects);
}
