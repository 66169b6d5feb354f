import { z } from "zod";
import { BadInputError } from "../../errors.ts";
import { type KeyRange, keyRanges, parseWebUrl, type UrlMatch } from "../../formats/url-key.ts";
import { count, instant, MATCHES, oneOf, period, text } from "../parameters.ts";

/** The size of pywb's blocks, from which cdx_toolkit estimates a result's size. */
export const BLOCK_ROWS = 3000;
export const MOST_ROWS = 100_000;

const repeated = z
  .array(z.string().max(500, "must be at most 500 characters long"))
  .max(10, "may be given at most 10 times")
  .default([]);

export const cdxParameters = z.object({
  url: text,
  matchType: oneOf(MATCHES).optional(),
  ...period,
  closest: instant.optional(),
  sort: oneOf(["reverse", "closest"]).optional(),
  limit: count(1, Number.MAX_SAFE_INTEGER).optional(),
  filter: repeated,
  collapse: repeated,
  fl: z.string().optional(),
  fields: z.string().optional(),
  output: oneOf(["cdxj", "json", "text", "link"]).default("cdxj"),
  page: count(0, 1_000_000).optional(),
  pageSize: count(1, 10).default(1),
  showNumPages: z.stringbool("must be true or false").default(false),
});

export type CdxQuery = z.output<typeof cdxParameters>;

/** As in pywb, `*` is a shorthand only where no kind of match is named. */
export function rangesOf(url: string, match?: UrlMatch): KeyRange[] {
  if (!match && url.startsWith("*.")) return rangesOf(url.slice(2), "domain");
  if (!match && url.endsWith("*")) return rangesOf(url.slice(0, -1), "prefix");
  if (!url || ((match === "host" || match === "domain") && !parseWebUrl(url))) {
    throw new BadInputError('"url" must name a host.');
  }
  return keyRanges(url, match ?? "exact");
}
