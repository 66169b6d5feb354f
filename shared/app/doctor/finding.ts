import { messageOf } from "../../base/errors.ts";
import { NewerFormatError } from "../../catalog/format.ts";

const UPGRADE = "Use the version of Carrel that wrote it, or a later one. Leave the object as it is.";

/** `skipped`: there is nothing to try it on. */
export interface Outcome {
  result: "ok" | "fault" | "skipped";
  detail: string;
  /** How to mend a fault. */
  repair?: string;
}

export interface Finding extends Outcome {
  check: string;
}

export const ok = (detail: string): Outcome => ({ result: "ok", detail });
export const skipped = (detail: string): Outcome => ({ result: "skipped", detail });
export const fault = (detail: string, repair: string): Outcome => ({ result: "fault", detail, repair });

/** A check that throws has found a fault, which `repair` mends. */
export async function examine(check: string, repair: string, run: () => Promise<Outcome>): Promise<Finding> {
  const faultOf = (error: unknown) =>
    fault(reasonOf(error), error instanceof NewerFormatError ? UPGRADE : repair);
  return { check, ...(await run().catch(faultOf)) };
}

/** `fetch` says only "fetch failed", and keeps the reason in the cause. */
function reasonOf(error: unknown): string {
  return messageOf(error instanceof TypeError && error.cause ? error.cause : error);
}

/** For a request to a site or a bucket. CloudFront gives up after 30 seconds. */
export const timeLimit = () => AbortSignal.timeout(35_000);
