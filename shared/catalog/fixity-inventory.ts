import type { Message } from "../base/messages.ts";
import type { Member } from "../formats/zip/member.ts";
import type { HashMethod } from "../hashing/hasher.ts";
import type { Sums } from "../hashing/sums.ts";
import type { Catalog } from "./catalog.ts";

/** Where each member lay in one set of bytes, and its hashes. It can be used when the ZIP directory is lost. */
export interface Inventory {
  parts: HashedMember[];
  sums: Sums["done"];
}

const keyOf = (crawl: string, sha256: string) => `fixity/${crawl}/inventories/${sha256}.json`;

/** One that is damaged counts as absent: no result rests on it, only the naming of what has changed. */
export async function loadInventory(catalog: Catalog, crawl: string, sha256: string) {
  const inventory = await catalog.readUnlessDamaged<Inventory>(keyOf(crawl, sha256));
  return Array.isArray(inventory?.parts) && inventory.sums ? inventory : undefined;
}

export async function saveInventory(catalog: Catalog, crawl: string, sha256: string, inventory: Inventory) {
  if (!(await loadInventory(catalog, crawl, sha256))) await catalog.write(keyOf(crawl, sha256), inventory);
}

/** A member at any depth. Its `name` leads from the outermost ZIP, and its `start` counts from the start of the file. */
export interface HashedMember extends Member, HashMethod {
  role?: "warc" | "index" | "package" | "manifest" | "digest" | "litter";
  /** Why it cannot be read. */
  fault?: Message;
}
