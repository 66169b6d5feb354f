/** What the service that a file came from said of it. These fields are the allowlist. */
export interface Origin {
  service: "Browsertrix" | "Archive-It";
  host: string;
  org?: string;
  collection?: string;
  collectionName?: string;
  collectionDescription?: string;
  crawl?: string;
  crawlName?: string;
  tags?: string[];
  /** From 1, bad, to 5, excellent. */
  review?: number;
  /** The deduplicated crawl for whose sake it was taken. */
  neededBy?: string;
}

/** Labels and values, for a reader. */
export function originRows(origin?: Origin): [string, string][] {
  if (!origin) return [];
  const named = (name?: string, id?: string) => (name && id ? `${name} (${id})` : (name ?? id));
  const rows: [string, string | undefined][] = [
    ["Imported from", `${origin.service} at ${origin.host}`],
    ["Source collection", named(origin.collectionName, origin.collection)],
    ["Source description", origin.collectionDescription],
    ["Source crawl", named(origin.crawlName, origin.crawl)],
    ["Taken as needed by", origin.neededBy],
    ["Tags", origin.tags?.join(", ")],
    ["Review score", origin.review ? `${origin.review} of 5` : undefined],
  ];
  return rows.filter((row): row is [string, string] => Boolean(row[1]));
}
