const UNITS = [
  ["year", 365.25 * 86_400_000],
  ["month", 30.44 * 86_400_000],
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;

/** In milliseconds, between two ISO 8601 times. */
export function distance(a: string, b: string): number {
  return Math.abs(Date.parse(a) - Date.parse(b));
}

/** How `time` lies from `origin`: "3 days later", "2 years earlier". */
export function howFar(time: string, origin: string): string {
  const apart = distance(time, origin);
  const [unit, length] = UNITS.find(([, one]) => apart >= one) ?? ["second", 1000];
  const count = Math.max(1, Math.round(apart / length));
  return `${count} ${unit}${count === 1 ? "" : "s"} ${time < origin ? "earlier" : "later"}`;
}
