import type { Holdings } from "../shared/crawls/carrel.ts";
import { isIncomplete } from "../shared/crawls/completeness.ts";
import { log } from "./output.ts";

/** For a command that gives what the index has, and then fails if that may not be all. */
export async function reportIncomplete(holdings: Holdings): Promise<boolean> {
  if (!(await isIncomplete(holdings))) return false;
  log('error: The index is being rebuilt, so results are incomplete. "carrel index" finishes it.');
  process.exitCode = 1;
  return true;
}
