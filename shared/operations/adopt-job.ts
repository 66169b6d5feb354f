import type * as z from "zod";
import { hashOf } from "../base/ids.ts";
import { hex, type JobKind, ofKey } from "../crawls/jobs/kind.ts";
import { transition } from "../crawls/life-cycle.ts";
import { inheritHolds } from "../ingest/holds.ts";
import type { Crawl } from "../model/crawl.ts";
import { readJson } from "../storage/read-json.ts";

/** Where an imported record waits in `derived/`. */
export const waitingRecord = (id: string) => `imports/${id}.json`;

const schema = ofKey({ crawl: hex });

declare module "../model/job.ts" {
  interface JobKinds {
    adopt: z.infer<typeof schema>;
  }
}

/** Enters an imported crawl in the catalog ahead of its file, so that ingest knows the file by its old id. */
export const adoptJob: JobKind<"adopt"> = {
  kind: "adopt",
  schema,
  async steps(carrel, job) {
    const { catalog, derived } = carrel;
    const given = await readJson<Crawl>(derived, waitingRecord(job.crawl));
    if (given && !(await catalog.crawl(given.id))) {
      const { removed, ...record } = given;
      const crawl: Crawl = { ...record, status: "queued", revision: hashOf([given.id], 12) };
      const atKey = await catalog.crawlAt(job.key);
      const isFree = !atKey || atKey.removed;
      // Whether it awaits review was settled when its holds were imported.
      await inheritHolds(carrel, crawl, await catalog.crawlsLike(crawl.fingerprint), false);
      if (isFree) await catalog.pointTo(crawl);
      if (removed || isFree) await transition(carrel, crawl, removed ? "remove" : "lose", { removed });
    }
    await derived.deleteAll(waitingRecord(job.crawl));
    return "done";
  },
};
