import { UNKNOWN_TIME } from "../formats/timestamp.ts";
import { type Crawl, fileNameOf } from "../model/crawl.ts";
import type { Captured } from "../model/documents.ts";

const LOCALE = "en-GB";
const numbers = new Intl.NumberFormat(LOCALE, { maximumFractionDigits: 1 });
const days = new Intl.DateTimeFormat(LOCALE, { dateStyle: "long", timeZone: "UTC" });
const months = new Intl.DateTimeFormat(LOCALE, { month: "long", year: "numeric", timeZone: "UTC" });
const languages = new Intl.DisplayNames(LOCALE, { type: "language" });

export function number(value: number): string {
  return numbers.format(value);
}

/** "1 page", "1,204 pages" */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${number(count)} ${count === 1 ? one : many}`;
}

export function fileSize(bytes: number): string {
  const units = ["bytes", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor((String(bytes).length - 1) / 3), units.length - 1);
  return `${number(bytes / 1000 ** power)} ${units[power]}`;
}

export function day(timestamp: string): string {
  return timestamp === UNKNOWN_TIME ? "an unknown date" : days.format(new Date(timestamp));
}

export function moment(timestamp: string): string {
  return timestamp === UNKNOWN_TIME ? day(timestamp) : `${day(timestamp)}, ${timestamp.slice(11, 19)} UTC`;
}

/** An impossible date is given as the archive wrote it, never as the guess under which it is filed. */
export function captureTime(capture: Pick<Captured, "timestamp" | "dateAsWritten">): string {
  return capture.dateAsWritten
    ? `an impossible date (“${capture.dateAsWritten}”)`
    : moment(capture.timestamp);
}

/** From `2021-03`. Anything else is given back. */
export function month(value: string): string {
  return /^\d{4}-(0[1-9]|1[0-2])$/.test(value) ? months.format(new Date(value)) : value;
}

export function period({ from, to }: { from: string; to: string }): string {
  return day(from) === day(to) ? day(from) : `${day(from)} to ${day(to)}`;
}

export function languageName(code: string): string {
  return (/^[a-z]{2,3}$/.test(code) && languages.of(code)) || code || "Unknown";
}

const TYPE_NAMES = new Map([
  ["html", "Web page"],
  ["pdf", "PDF"],
  ["text", "Plain text"],
  ["other", "Other"],
]);

export function typeName(type: string): string {
  return TYPE_NAMES.get(type) ?? type;
}

export function crawlTitle(crawl: Crawl): string {
  return crawl.provenance?.title?.trim() || fileNameOf(crawl);
}
