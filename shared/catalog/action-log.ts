import { randomId } from "../base/ids.ts";

/** Outside `actions/`, so that the loss of the latest actions, or of all, leaves a trace. */
export const MARK = "marks/actions.json";

/** How far the log has come. It is written after the actions that it counts, so it is never ahead of them. */
export interface Mark {
  last: number;
  /** More than `last` where two writers took one number. */
  count: number;
}

export const numberOf = (name: string) => Number.parseInt(name, 10) || 0;

export const actionName = (number: number) => `${String(number).padStart(10, "0")}-${randomId()}`;

export function lastNumber(names: string[], mark?: Mark): number {
  return names.reduce((last, name) => Math.max(last, numberOf(name)), mark?.last ?? 0);
}

/** The numbers that no action has, and how many actions are lost in all. */
export function lossOf(names: string[], mark?: Mark): { numbers: number[]; count: number } {
  const present = new Set(names.map(numberOf));
  const numbers: number[] = [];
  for (let number = 1, last = lastNumber(names, mark); number <= last; number++)
    if (!present.has(number)) numbers.push(number);
  return { numbers, count: Math.max(numbers.length, (mark?.count ?? 0) - names.length) };
}
