import { ENGLISH } from "../../shared/base/english.ts";
import { english } from "../../shared/base/messages.ts";

export const isCoded = (value) =>
  Object.hasOwn(ENGLISH, value?.code ?? "") &&
  Object.keys(value).every((key) => ["code", "values"].includes(key));

/** A copy of a stored value with English in the place of each message. */
export function worded(value) {
  if (isCoded(value)) return english(value);
  if (Array.isArray(value)) return value.map(worded);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, worded(inner)]));
}
