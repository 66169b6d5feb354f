import type { DamagedRecord } from "../shared/catalog/catalog.ts";
import type { Holdings } from "../shared/crawls/carrel.ts";
import type { Crawl } from "../shared/model/crawl.ts";
import { log } from "./output.ts";

export const MEND_RECORD = '"carrel catalog restore" puts it back from a backup.';

/** For a command that goes on without them, and then fails. */
export function reportDamaged(damaged: DamagedRecord[]): void {
  for (const { reason } of damaged) log(`error: ${reason}. ${MEND_RECORD}`);
  if (damaged.length > 0) process.exitCode = 1;
}

export async function crawlsOrWarn({ catalog }: Holdings): Promise<Crawl[]> {
  const { crawls, damaged } = await catalog.readableCrawls();
  reportDamaged(damaged);
  return crawls;
}
