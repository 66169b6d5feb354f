import { type JobKind, ofKind } from "../crawls/jobs/kind.ts";
import { backUp, backupIsDue } from "./backup.ts";

declare module "../model/job.ts" {
  interface JobKinds {
    backup: object;
  }
}

/** Saves a copy of the catalog, if the last is old enough. */
export const backupJob: JobKind<"backup"> = {
  kind: "backup",
  schema: ofKind({}),
  async atSweep(carrel) {
    if (await backupIsDue(carrel)) await carrel.queue.send([{ kind: "backup" }]);
  },
  async steps(carrel) {
    if (await backupIsDue(carrel)) await backUp(carrel);
    return "done";
  },
};
