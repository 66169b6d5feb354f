import { inForce } from "../shared/access/withdrawn.ts";
import type { Crawl } from "../shared/catalog/crawl.ts";
import { findingsOf, type Offer, offerOf, screeningJobs } from "../shared/downloads/offer.ts";
import type { OpenCarrel } from "../shared/open.ts";
import { crawlsOrWarn } from "./damaged-records.ts";
import { runJobs } from "./indexing/run.ts";
import { count, log } from "./output.ts";
import { interruption } from "./session.ts";

/** Has a collection's files read for credentials, and says which of them readers can now download. */
export async function screenCollection(carrel: OpenCarrel, id: string): Promise<void> {
  const crawlsNow = async () =>
    (await crawlsOrWarn(carrel)).filter(
      ({ collection, status }) => collection === id && status === "indexed",
    );
  const curation = await carrel.catalog.curation();
  const jobs = screeningJobs(curation, await crawlsNow());
  if (jobs.length > 0) {
    log(`Reading every record of ${count(jobs.length, "file")} for credentials`);
    await runJobs(carrel, jobs, interruption());
  }
  const crawls = await crawlsNow();
  const having = (offer: Offer) => crawls.filter((crawl) => offerOf(curation, crawl) === offer);
  const provided = inForce(curation).length > 0 ? ", but for any with withdrawn pages" : "";
  log(`${count(having("offered").length, "file")} can be downloaded by the collection's readers${provided}`);
  if (having("unread").length > 0) log(`${count(having("unread").length, "file")} will follow once read`);
  for (const crawl of having("held back")) warnOfHeldBack(crawl);
}

export function warnOfHeldBack(crawl: Crawl): void {
  log(
    `warning: ${crawl.source.key} is held back from download, as ${findingsOf(crawl)}. ` +
      `To offer it all the same, run "carrel crawl set ${crawl.id} --confirm-download"`,
  );
}
