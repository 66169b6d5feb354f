import * as z from "zod";
import { hashOf } from "../base/ids.ts";

export const BROWSERTRIX_HOST = "https://app.browsertrix.com";
export const ARCHIVE_IT_HOST = "https://partner.archive-it.org";

/** Credentials are sent to these hosts, so plain HTTP is taken only for this machine. */
const host = z
  .string()
  .transform((text) => URL.parse(text.includes("://") ? text : `https://${text}`))
  .refine(
    (url) =>
      url?.href === `${url?.origin}/` &&
      (url.protocol === "https:" || /^http:\/\/(localhost|127(\.\d+){3}|\[::1\])(:|$)/.test(url.origin)),
    "Give an https:// address with no path or password",
  )
  .transform((url) => url?.origin ?? "");
const text = z.string().trim().min(1);
const number = z.coerce.number<number | string>().int().positive();
const date = z.union([z.iso.date(), z.iso.datetime(), z.string().regex(/^\d{4}(-(0[1-9]|1[0-2]))?$/)], {
  error: "Give a date such as 2026, 2026-03 or 2026-03-01",
});
const into = text.regex(/^[^./\\\p{Cc}][^/\\\p{Cc}]*$/u, "Give a collection's id, which is a folder's name");
const common = {
  into: into.optional(),
  limit: number.optional(),
  /** The hosts that a deployed function may reach on the institution's own network. */
  privateHosts: z.array(host).optional(),
};

const browsertrix = z
  .strictObject({
    kind: z.literal("browsertrix"),
    host: host.default(BROWSERTRIX_HOST),
    org: text.optional(),
    collection: text.optional(),
    crawl: text.optional(),
    ...common,
    public: z.boolean().optional(),
    includeUnreviewed: z.boolean().optional(),
    minReview: number.max(5).optional(),
    stream: z.boolean().optional(),
  })
  .refine((source) => !source.public || source.org, {
    path: ["org"],
    error: "A public source needs its slug",
  })
  .refine((source) => !(source.public && source.minReview), {
    path: ["minReview"],
    error: "Browsertrix shows no review scores without a login",
  });

const archiveIt = z.strictObject({
  kind: z.literal("archive-it"),
  host: host.default(ARCHIVE_IT_HOST),
  /** The other hosts that are sent the login. */
  downloadHosts: z.array(host).optional(),
  collection: number.optional(),
  crawl: number.optional(),
  after: date.optional(),
  before: date.optional(),
  ...common,
});

export const sourceSchema = z.discriminatedUnion("kind", [browsertrix, archiveIt]);

export type Source = z.output<typeof sourceSchema>;
export type BrowsertrixSource = z.output<typeof browsertrix>;
export type ArchiveItSource = z.output<typeof archiveIt>;

/** `sources` in carrel.json, by name. */
export const sourcesSchema = z
  .record(z.string().regex(/^[a-z0-9][a-z0-9-]{0,39}$/), sourceSchema, {
    error: ({ code }) =>
      code === "invalid_key" ? "Name a source with lower-case letters, digits and hyphens" : undefined,
  })
  .refine((sources) => {
    const signedIn = Object.values(sources).filter((source) => !("public" in source && source.public));
    return signedIn.every((a) => signedIn.every((b) => a.kind !== b.kind || a.host === b.host));
  }, "Sources of one kind share one login, so they must name one host")
  .refine(
    (sources) => new Set(Object.values(sources).map(sourceId)).size === Object.keys(sources).length,
    "Two sources name the same crawls, and a file is taken only once",
  )
  .default({});

/** The jobs that start each configured source. */
export function syncJobsOf({ sources }: { sources: Record<string, Source> }) {
  return Object.keys(sources).map((source) => ({ kind: "sync" as const, source }));
}

/** The same for a source in carrel.json and on the command line, so that either can resume the other's sync. */
export function sourceId(source: Source): string {
  return hashOf([describeSource(source)], 16);
}

export function describeSource(source: Source): string {
  const { kind, host, collection, crawl } = source;
  const { org, after, before } = source as Partial<Record<"org" | "after" | "before", string>>;
  const filters = Object.entries({ org, collection, crawl, after, before }).filter(([, value]) => value);
  return [`${kind} ${host}`, ...filters.map((filter) => filter.join(" "))].join(", ");
}
