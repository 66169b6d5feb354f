import { BadInputError, messageOf } from "../../base/errors.ts";
import type { Capture } from "../../model/documents.ts";
import { ALL_FIELDS, cdxjLine, fieldNamed, fieldOf } from "./fields.ts";

/** Limits a compiled pattern's size, and so the steps that matching takes for each character. */
const MOST_INSTRUCTIONS = 500;

/** `[!][=|~][field:]value`: a substring, with `=` the whole value, with `~` a pattern for its start. */
export async function compileFilter(written: string): Promise<(capture: Capture) => boolean> {
  const [, negated, modifier, name, value = ""] = /^(!?)([=~]?)(?:(\w+):)?(.*)$/s.exec(written) ?? [];
  const field = name ? fieldNamed(name, "filter") : undefined;
  const matches =
    modifier === "~"
      ? await compilePattern(value)
      : (text: string) => (modifier === "=" ? text === value : text.includes(value));
  return (capture) =>
    matches(field ? fieldOf(capture, field) : cdxjLine(capture, ALL_FIELDS)) !== Boolean(negated);
}

/** RE2 never backtracks, so no pattern takes exponential time. Few requests need it, so it loads late. */
async function compilePattern(source: string): Promise<(text: string) => boolean> {
  const { RE2JS } = await import("re2js");
  try {
    const pattern = RE2JS.compile(source);
    if (pattern.programSize() > MOST_INSTRUCTIONS) throw new Error("it repeats too much");
    return (text) => pattern.matcher(text).lookingAt();
  } catch (error) {
    throw new BadInputError(`"filter" has a pattern that cannot be used: ${messageOf(error)}.`);
  }
}

/** `field[:length]`: whether a row repeats the one before it. */
export function compileCollapse(written: string): (capture: Capture, previous: Capture) => boolean {
  const [, name = "", length] = /^(.*?)(?::([1-9]\d*))?$/s.exec(written) ?? [];
  const field = fieldNamed(name, "collapse");
  const start = (capture: Capture) => fieldOf(capture, field).slice(0, length ? Number(length) : undefined);
  return (capture, previous) => start(capture) === start(previous);
}
