import { EVERYTHING } from "../access/scope.ts";
import type { Carrel } from "../carrel.ts";
import type { Job } from "../jobs/job.ts";
import { COPIES, copyKeys, needsCopy } from "./copy.ts";

/** Cues the copies that are lacking, and deletes those of files that were replaced or are gone. */
export async function sweepCopies({ catalog, derived, index, queue }: Carrel): Promise<void> {
  const present = new Set<string>();
  const unclaimed = new Set<string>();
  for await (const { key } of derived.list(COPIES)) {
    present.add(key);
    const owner = /^[0-9a-f]+\/[0-9a-f]+(?=\/)/.exec(key.slice(COPIES.length))?.[0];
    if (owner) unclaimed.add(owner);
  }
  const cues: Job[] = [];
  for await (const crawl of index.eachCrawl(EVERYTHING)) {
    if (crawl.status !== "missing") unclaimed.delete(`${crawl.id}/${crawl.revision}`);
    const { file, refusal } = copyKeys(crawl);
    if (needsCopy(crawl) && !present.has(file) && !present.has(refusal))
      cues.push({ kind: "copy", key: crawl.source.key });
  }
  if (cues.length > 0) await queue.send(cues);
  for (const owner of unclaimed) {
    const [id = "", revision] = owner.split("/");
    // The index may be half rebuilt, so the catalog has the last word.
    const crawl = await catalog.crawl(id);
    if (!crawl || crawl.revision !== revision || crawl.status === "missing")
      await derived.deleteAll(`${COPIES}${owner}/`);
  }
}
