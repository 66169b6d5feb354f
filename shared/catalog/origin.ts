import { hashOf } from "../base/ids.ts";
import type { Crawl } from "../model/crawl.ts";
import type { Origin } from "../model/origin.ts";
import type { Catalog } from "./catalog.ts";

const placeOf = (key: string) => `imports/origins/${hashOf([key])}.json`;

export function saveOrigin(catalog: Catalog, key: string, size: number, origin: Origin): Promise<void> {
  return catalog.write(placeOf(key), { key, size, origin });
}

/** An origin follows a file that is moved. The size keeps it from passing to another file that takes the old key. */
export async function originOf(catalog: Catalog, { source, formerKeys }: Crawl): Promise<Origin | undefined> {
  for (const key of [...formerKeys, source.key]) {
    const saved = await catalog.read<{ size: number; origin: Origin }>(placeOf(key));
    if (saved?.size === source.size) return saved.origin;
  }
  return undefined;
}
