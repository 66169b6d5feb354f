import * as z from "zod";
import { type JobKind, ofKind } from "../crawls/jobs/kind.ts";
import { renewSharedUrls } from "../remote/shared-urls.ts";
import { freshSync, type Syncing, sync } from "./sync.ts";

const schema = ofKind({ source: z.string() });

declare module "../model/job.ts" {
  interface JobKinds {
    sync: z.infer<typeof schema>;
  }
}

/** Takes what is new from a source in carrel.json. */
export const syncJob: JobKind<"sync"> = {
  kind: "sync",
  schema,
  async steps(carrel, job, turn) {
    const source = carrel.settings.sources[job.source];
    const workspace = { folder: `imports/turns/${job.source}/` };
    const saved = await turn.load<Syncing>(workspace);
    // A job that finds a run under way joins it, and whichever job is left over ends here.
    if (!source || (job.hop && !saved)) return "done";
    await sync(carrel, source, turn.keep(workspace, saved ?? freshSync(source)), turn);
    if (carrel.upstream.sharesUrls) await renewSharedUrls(carrel, turn);
    return "done";
  },
};
