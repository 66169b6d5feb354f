import pMap from "p-map";
import { hashOf } from "../base/ids.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { isLinkKey } from "../model/link-key.ts";
import type { StoredObject } from "../model/stored-object.ts";
import type { FileRef } from "./browsertrix-api.ts";

/** A file that stays on another host. A signed URL is never stored in it. */
export interface Link extends StoredObject {
  to: { url: string } | { host: string; file: FileRef };
}

const placeOf = (key: string) => `links/${hashOf([key])}.json`;

export function saveLink(catalog: Catalog, link: Link): Promise<void> {
  return catalog.write(placeOf(link.key), link);
}

export function readLink(catalog: Catalog, key: string): Promise<Link | undefined> {
  return catalog.read(placeOf(key));
}

/** The SHA-256 that a linked file's service gives for it. */
export async function statedSha256(catalog: Catalog, key: string): Promise<string | undefined> {
  const link = isLinkKey(key) ? await readLink(catalog, key) : undefined;
  return link && "file" in link.to ? link.to.file.hash : undefined;
}

export async function allLinks(catalog: Catalog): Promise<Link[]> {
  const read = (name: string) => catalog.read<Link>(`links/${name}.json`);
  const all = await pMap(await catalog.names("links/"), read, { concurrency: 16 });
  return all.filter((link) => link !== undefined);
}
