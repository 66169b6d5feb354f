import { type Place, withPlace } from "../base/errors.ts";
import type { Counts, Warning } from "../model/crawl.ts";
import { count } from "./tally.ts";

/** A crawl's record stays small however broken the crawl is. */
const KEPT_OF_A_KIND = 20;
const MAX_CAUSE_LENGTH = 1000;

export interface WarningLog {
  kept: Warning[];
  seen: Counts;
}

export function emptyLog(): WarningLog {
  return { kept: [], seen: {} };
}

export function warn(log: WarningLog, code: string, cause: string, { member, offset }: Place = {}): void {
  count(log.seen, code);
  if ((log.seen[code] ?? 0) > KEPT_OF_A_KIND) return;
  const name = member?.slice(0, MAX_CAUSE_LENGTH);
  const message = withPlace(cause.slice(0, MAX_CAUSE_LENGTH), { member: name, offset });
  log.kept.push({ code, message, member: name, offset });
}

export function warningsIn({ kept, seen }: WarningLog): Warning[] {
  const more = Object.entries(seen).flatMap(([code, total = 0]) =>
    total > KEPT_OF_A_KIND ? [{ code, message: `and ${total - KEPT_OF_A_KIND} more of this kind` }] : [],
  );
  return [...kept, ...more];
}
