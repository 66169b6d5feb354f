import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";

const { setTimeout: sleep } = timers;
const TIMES_FASTER = 50;

function sleepWith(setTimeout) {
  timers.setTimeout = setTimeout;
  syncBuiltinESMExports();
}

/**
 * Cuts short Carrel's pauses, such as those between polls and those that let other processes catch up. Dates and
 * time limits keep to real time. Gives a function that undoes it.
 */
export function shortenPauses() {
  const before = timers.setTimeout;
  sleepWith((ms, ...rest) => sleep(Math.min(ms, Math.max(ms / TIMES_FASTER, 5)), ...rest));
  return () => sleepWith(before);
}
