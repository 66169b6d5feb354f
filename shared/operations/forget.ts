import type { Carrel } from "../crawls/carrel.ts";
import { revisitJobsFor } from "../ingest/dependents.ts";
import type { JobOf, Verdict } from "../model/job.ts";
import { EVERYTHING } from "../model/scope.ts";

/** No curator can remove or refile a crawl whose record is lost, so it must not stay in the index. */
export async function forgetCrawl({ catalog, index, queue }: Carrel, job: JobOf<"forget">): Promise<Verdict> {
  const copy = await index.crawl(EVERYTHING, job.crawl);
  if (!copy || (await catalog.crawl(copy.id))) return "done";
  // First, so that the loss of its pages shows if this is cut off and the record comes back.
  await index.putCrawl({ ...copy, status: "missing", updated: new Date().toISOString() });
  await index.dropDocuments(copy.id);
  await queue.send(await revisitJobsFor(index, copy));
  await index.dropCrawl(copy.id);
  return "done";
}
