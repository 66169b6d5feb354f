import { hashOf } from "../base/ids.ts";
import type { Carrel } from "../crawls/carrel.ts";
import type { Job } from "../model/job.ts";
import { readJson } from "../storage/read-json.ts";

/** Left in `derived/` by a job whose last attempt never ended. */
export interface Killed {
  kind: Job["kind"];
  key: string;
  /** Of the file that it was reading. */
  tag?: string;
}

const KILLED = "killed/";

export const killedFolder = (key: string) => `${KILLED}${hashOf([key])}/`;

export async function killedJobs({ derived }: Pick<Carrel, "derived">): Promise<Killed[]> {
  const found: (Killed | undefined)[] = [];
  for await (const { key } of derived.list(KILLED)) found.push(await readJson(derived, key));
  return found.filter((killed) => killed !== undefined);
}
