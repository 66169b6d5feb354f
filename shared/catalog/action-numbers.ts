import { randomId } from "../base/ids.ts";

/** How far the log has come. It is written after the actions that it counts, so it is never ahead of them. */
export interface Extent {
  last: number;
  /** More than `last` where two writers took one number. */
  count: number;
}

const NONE: Extent = { last: 0, count: 0 };

export const numberOf = (name: string) => Number.parseInt(name, 10) || 0;

export const digitsOf = (number: number) => String(number).padStart(10, "0");

export const actionName = (number: number) => `${digitsOf(number)}-${randomId()}`;

export function furthest(one = NONE, other = NONE): Extent {
  return { last: Math.max(one.last, other.last), count: Math.max(one.count, other.count) };
}

export function lastNumber(names: string[], extent = NONE): number {
  return names.reduce((last, name) => Math.max(last, numberOf(name)), extent.last);
}

/** The numbers that no action has, and how many actions are lost in all. `names` are those that follow `before`. */
export function lossOf(names: string[], extent = NONE, before = NONE): { numbers: number[]; count: number } {
  const present = new Set(names.map(numberOf));
  const numbers: number[] = [];
  for (let number = before.last + 1, last = lastNumber(names, extent); number <= last; number++)
    if (!present.has(number)) numbers.push(number);
  return { numbers, count: Math.max(numbers.length, extent.count - before.count - names.length) };
}
