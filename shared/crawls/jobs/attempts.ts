import { hashOf } from "../../base/ids.ts";
import type { Job, Turn, Verdict } from "../../model/job.ts";
import { readAllJson, readJson } from "../../storage/read-json.ts";
import type { JobKind, JobParts } from "./kind.ts";

/** Left in `derived/` by a job whose last attempt never ended. */
export interface Killed {
  kind: Job["kind"];
  key: string;
  /** Of the file that it was reading. */
  tag?: string;
}

const KILLED = "killed/";

export const killedFolder = (key: string) => `${KILLED}${hashOf([key])}/`;

export function killedJobs({ derived }: Pick<JobParts, "derived">): Promise<Killed[]> {
  return readAllJson(derived, KILLED);
}

/**
 * Keeps the sweep from having a file that kills its workers read for ever. A worker that dies cannot say so.
 * The last attempt therefore leaves a mark, and takes it away if it lives.
 */
export async function attempt(
  parts: JobParts,
  kind: JobKind,
  job: Job,
  { lastAttempt }: Turn,
  run: () => Promise<Verdict>,
): Promise<Verdict> {
  if (!("key" in job && (kind.isDue || kind.recordDeath))) return run();
  const { archive, derived } = parts;
  const { key } = job;
  const name = killedFolder(key) + job.kind;
  const killed = await readJson<Killed>(derived, name);
  if (killed) {
    const isSameFile = killed.tag === (await archive.head(key))?.tag;
    // Where no record can tell of the death, the mark stays.
    if (isSameFile && !(await kind.recordDeath?.(parts, job))) return "done";
    await derived.deleteAll(name);
  }
  if (!lastAttempt) return run();
  const mark: Killed = { kind: job.kind, key, tag: (await archive.head(key))?.tag };
  await derived.put(name, JSON.stringify(mark));
  return run().finally(() => derived.deleteAll(name));
}
