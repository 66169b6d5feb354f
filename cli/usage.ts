import { InvalidArgumentError } from "commander";

export { UsageError } from "../shared/base/errors.ts";

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Give a whole number, ${range}.`);
  };
}

/** An unset shell variable must not pass for a choice. */
export function nonEmpty(text: string): string {
  if (text.trim()) return text;
  throw new InvalidArgumentError("It must not be empty.");
}

/** For an option that may be given several times. */
export function repeated(parse: (text: string) => string) {
  return (text: string, earlier: string[] = []) => [...earlier, parse(text)];
}
