import type * as z from "zod";
import { OutOfTime } from "../base/errors.ts";
import { randomId } from "../base/ids.ts";
import type { Parts } from "../crawls/carrel.ts";
import { hex, type JobKind, ofKind } from "../crawls/jobs/kind.ts";
import { saveCursor, type Workspace } from "../crawls/jobs/turn.ts";
import { advance, isOver, type Run, runWorkspace } from "./run.ts";

const schema = ofKind({ run: hex });

declare module "../model/job.ts" {
  interface JobKinds {
    verify: z.infer<typeof schema>;
  }
}

/** An audit that a curator has asked for. */
export const verifyJob: JobKind<"verify"> = {
  kind: "verify",
  schema,
  async steps(carrel, job, turn) {
    const run = await turn.load<Run>(runWorkspace(job.run));
    if (!run) return "done";
    await advance(carrel, turn.keep({ ...runWorkspace(job.run), outlastsJob: !run.unwatched }, run), turn);
    if (!isOver(run)) throw new OutOfTime();
    return "done";
  },
};

/** Has a worker do a run. Gives the workspace in which its progress can be watched. */
export async function queueRun({ derived, queue }: Parts<"derived" | "queue">, run: Run): Promise<Workspace> {
  const name = randomId();
  await saveCursor(derived, runWorkspace(name), run);
  await queue.send([{ kind: "verify", run: name }]);
  return runWorkspace(name);
}
