import { ObjectChangedError, OutOfTime, SetupError } from "../../base/errors.ts";
import type { Job, Turn, Verdict } from "../../model/job.ts";
import { UploadLostError } from "../../storage/object-store.ts";
import { SpillLostError } from "../../storage/spill.ts";
import { attempt } from "./attempts.ts";
import { FanOut } from "./fan-out.ts";
import type { JobKind, JobParts } from "./kind.ts";
import { JobTurn } from "./turn.ts";

/** Lambda's own loop detection is off, as it would stop a long job at its 16th turn. This stands in for it. */
const MAX_HOPS = 10_000;

/** Runs one turn of a job, and gives the job that is to go on from there, if any. */
export async function takeTurn(parts: JobParts, message: Job, bounds: Turn): Promise<Job | undefined> {
  const { catalog, derived, jobKinds, queue } = parts;
  const { hop = 0, part } = message;
  const kind = jobKinds.find(({ kind }) => kind === message.kind);
  if (!kind) throw new Error(`There is no such kind of job: ${JSON.stringify(message)}`);
  const job = { ...message, ...kind.schema.parse(message) } as Job;
  if (hop > MAX_HOPS)
    throw new Error(`The job has not ended after ${MAX_HOPS} turns: ${JSON.stringify(job)}`);
  // A worker outlives the check at its start, and would take every file for new, with none of its rules.
  if (!(await catalog.installation()))
    throw new SetupError(`The catalog at ${catalog.store.location} is empty. Run "carrel catalog restore"`);

  const run = () => attempt(parts, kind, job, bounds, () => runSteps(parts, kind, job, bounds));
  const verdict = await (part ? new FanOut(derived, part.of).runPart(queue, part.id, run) : run());
  return verdict === "done" ? undefined : { ...(verdict === "more" ? job : verdict), hop: hop + 1 };
}

async function runSteps(parts: JobParts, kind: JobKind, job: Job, bounds: Turn): Promise<Verdict> {
  const turn = new JobTurn(parts.derived, bounds);
  let verdict: Verdict;
  try {
    verdict = await kind.steps(parts, job, turn);
  } catch (error) {
    if (error instanceof OutOfTime) return turn.save().then(() => "more");
    verdict = verdictOn(error, job);
  }
  await turn.end();
  return verdict;
}

/** Work whose file has changed, or whose scratch files are gone, is dropped. The queue retries after any other fault. */
function verdictOn(error: unknown, job: Job): Verdict {
  if (error instanceof SpillLostError || error instanceof UploadLostError) return "more";
  if (!(error instanceof ObjectChangedError && "key" in job)) throw error;
  return job.kind === "ingest" ? "more" : { kind: "ingest", key: job.key };
}
