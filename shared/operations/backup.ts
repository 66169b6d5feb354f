import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { pipeline } from "node:stream";
import { createGzip } from "node:zlib";
import { pMapIterable } from "p-map";
import type { Carrel } from "../carrel.ts";
import { isDamaged } from "../catalog/damage.ts";
import { SetupError } from "../errors.ts";
import { DAY_MS } from "../fixity/schedule.ts";
import { FolderStore } from "../storage/folder-store.ts";
import type { ObjectStore } from "../storage/object-store.ts";

const KEPT = 30;
const NAME = /^catalog-(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)(\d{3})Z\.jsonl\.gz$/;

/** Oldest first. */
export async function backupsOf({ backups }: Pick<Carrel, "backups">) {
  const found: { name: string; at: string; size: number }[] = [];
  if (backups instanceof FolderStore && !existsSync(backups.location)) return found;
  for await (const { key, size } of backups?.list("catalog-") ?? [])
    if (NAME.test(key)) found.push({ name: key, at: key.replace(NAME, "$1-$2-$3T$4:$5:$6.$7Z"), size });
  return found.sort((a, b) => (a.at < b.at ? -1 : 1));
}

export async function backupIsDue(carrel: Carrel): Promise<boolean> {
  if (!carrel.backups) return false;
  // A time in the future is from a clock that was wrong.
  const isRecent = ({ at }: { at: string }) => Math.abs(Date.now() - Date.parse(at)) < DAY_MS;
  return !(await backupsOf(carrel)).some(isRecent) && (await carrel.catalog.crawlIds()).length > 0;
}

/** Writes the whole catalog as one file, with a line for each object, and gives its name. */
export async function backUp(carrel: Carrel): Promise<string> {
  const { backups, catalog } = carrel;
  if (!backups) throw new SetupError("This installation has no place for backups");
  // Copies of a catalog that has been lost would push out the good ones.
  if (!(await catalog.installation()))
    throw new SetupError(`The catalog at ${catalog.store.location} is empty`);
  // So would copies that lack an action, or hold a damaged object.
  await catalog.curation();
  const name = `catalog-${new Date().toISOString().replace(/[-:.]/g, "")}.jsonl.gz`;
  if (backups instanceof FolderStore) await mkdir(backups.location, { recursive: true });
  // A fault reaches the store through the last stream.
  await backups.create(
    name,
    pipeline(linesOf(catalog.store), createGzip(), () => {}),
  );
  for (const old of (await backupsOf(carrel)).slice(0, -KEPT)) await backups.deleteAll(old.name);
  return name;
}

async function* linesOf(store: ObjectStore): AsyncIterable<string> {
  const keys = new Set<string>();
  // Listed again last, so that no crawl is saved without the hold that came before it.
  for (const prefix of ["", "actions/"]) for await (const { key } of store.list(prefix)) keys.add(key);
  const read = async (key: string) => {
    const bytes = await store.get(key);
    if (bytes && isDamaged(key, bytes))
      throw new SetupError(
        `No backup was made, as ${key} in ${store.location} is damaged. Run "carrel catalog restore"`,
      );
    return { key, base64: bytes?.toString("base64") };
  };
  for await (const line of pMapIterable(keys, read, { concurrency: 32 }))
    if (line.base64 !== undefined) yield `${JSON.stringify(line)}\n`;
}
