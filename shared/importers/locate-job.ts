import * as z from "zod";
import { type JobKind, ofKind } from "../crawls/jobs/kind.ts";
import { locateLink } from "../remote/shared-urls.ts";

const schema = ofKind({ link: z.string().min(1) });

declare module "../model/job.ts" {
  interface JobKinds {
    locate: z.infer<typeof schema>;
  }
}

/** Finds a fresh URL for a link, for a function that has no login. The link's other jobs cannot delay it. */
export const locateJob: JobKind<"locate"> = {
  kind: "locate",
  schema,
  steps: (carrel, { link }) => locateLink(carrel, link).then(() => "done"),
};
