import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { pipeline } from "node:stream";
import { createGzip } from "node:zlib";
import { pMapIterable } from "p-map";
import { isRecent } from "../base/clock.ts";
import { ignoreBadInput, messageOf, SetupError } from "../base/errors.ts";
import { isDamaged } from "../catalog/damage.ts";
import type { Carrel, Parts } from "../crawls/carrel.ts";
import { noteDamaged } from "../fixity/damaged-objects.ts";
import { DAY_MS } from "../fixity/schedule.ts";
import { FolderStore } from "../storage/folder-store.ts";
import type { ObjectStore } from "../storage/object-store.ts";
import { lineOf, objectsOf } from "./backup-file.ts";

const KEPT = 30;
const UNREAD_MARK = ".unread";
const FIXITY = /^fixity\/.*\/[^./][^/]*\.json$/;
const NAME = /^catalog-(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)(\d{3})Z\.jsonl\.gz$/;

/** Oldest first. */
export async function backupsOf({ backups }: Parts<"backups">) {
  const found: { name: string; at: string; size: number }[] = [];
  if (backups instanceof FolderStore && !existsSync(backups.location)) return found;
  for await (const { key, size } of backups?.list("catalog-") ?? [])
    if (NAME.test(key)) found.push({ name: key, at: key.replace(NAME, "$1-$2-$3T$4:$5:$6.$7Z"), size });
  return found.sort((a, b) => (a.at < b.at ? -1 : 1));
}

export async function backupIsDue(carrel: Carrel): Promise<boolean> {
  if (!carrel.backups) return false;
  const hasOne = (await backupsOf(carrel)).some(({ at }) => isRecent(Date.parse(at), DAY_MS));
  return !hasOne && (await carrel.catalog.crawlIds()).length > 0;
}

/** An object that could not be saved as it is, and the earlier backup whose copy was saved instead. */
export interface Damaged {
  key: string;
  from: string | null;
}

/** Writes the whole catalog as one file, with a line for each object. */
export async function backUp(carrel: Carrel): Promise<{ name: string; damaged: Damaged[] }> {
  const { backups, catalog } = carrel;
  if (!backups) throw new SetupError("This installation has no place for backups");
  // Backups of an emptied catalog would in time replace the good ones.
  if (!(await catalog.installation()))
    throw new SetupError(`The catalog at ${catalog.store.location} is empty`);
  // So would backups that lack an action. Such a gap is noticed anyway, as nothing is served until it is repaired.
  await catalog.log.check();
  const name = `catalog-${new Date().toISOString().replace(/[-:.]/g, "")}.jsonl.gz`;
  if (backups instanceof FolderStore) await mkdir(backups.location, { recursive: true });
  const damaged: Damaged[] = [];
  const obsoleteMarks: string[] = [];
  async function* lines(backups: ObjectStore) {
    // Actions are listed again last, so that no crawl is saved without the hold that came before it.
    const keys = await keysOf(catalog.store, ["", "actions/"]);
    yield* intactLines(catalog.store, keys, damaged);
    const damagedKeys = damaged.map(({ key }) => key);
    await noteDamaged(carrel, damagedKeys);
    yield* lastGoodLines(backups, keys, damaged, obsoleteMarks);
  }
  // A fault reaches the store through the last stream.
  const gzipped = pipeline(lines(backups), createGzip(), () => {});
  await backups.create(name, gzipped);
  for (const mark of obsoleteMarks) await backups.deleteAll(mark);
  for (const old of (await backupsOf(carrel)).slice(0, -KEPT)) await backups.deleteAll(old.name);
  return { name, damaged };
}

async function keysOf(store: ObjectStore, prefixes: string[]): Promise<Set<string>> {
  const keys = new Set<string>();
  for (const prefix of prefixes) for await (const { key } of store.list(prefix)) keys.add(key);
  return keys;
}

async function* intactLines(store: ObjectStore, keys: Set<string>, damaged: Damaged[]) {
  const read = async (key: string) => ({ key, bytes: await store.get(key) });
  for await (const { key, bytes } of pMapIterable(keys, read, { concurrency: 32 })) {
    if (isDamaged(key, bytes)) damaged.push({ key, from: null });
    else if (bytes) yield lineOf(key, bytes);
  }
}

/**
 * Earlier backups' copies of damaged objects and of lost fixity events. Each backup carries such copies forward, so only
 * the latest intact backup is read, and any that could not be read last time and so has an `.unread` mark.
 */
async function* lastGoodLines(
  backups: ObjectStore,
  present: Set<string>,
  damaged: Damaged[],
  obsoleteMarks: string[],
): AsyncIterable<string> {
  const listed = await keysOf(backups, ["catalog-"]);
  const known = new Map(damaged.map((one) => [one.key, one]));
  const saved = new Set([...present].filter((key) => !known.has(key)));
  let hasLatest = false;
  // Fixity history is never deleted and never changes. An older backup's copy of anything else may be out of date.
  const isWanted = (key: string) => (FIXITY.test(key) ? !saved.has(key) : !hasLatest && known.has(key));
  const names = [...listed].filter((key) => NAME.test(key));
  for (const name of names.sort().reverse()) {
    const mark = name + UNREAD_MARK;
    if (hasLatest && !listed.has(mark)) continue;
    const copies = await copiesIn(backups, name, isWanted).catch(async (error) => {
      if (!hasLatest && known.size > 0) throw error;
      await backups.put(mark, `${messageOf(error)}\n`);
    });
    for (const [key, bytes] of copies ?? []) {
      const one = known.get(key);
      if (one) one.from = name;
      else damaged.push({ key, from: name });
      saved.add(key);
      yield lineOf(key, bytes);
    }
    if (copies && listed.has(mark)) obsoleteMarks.push(mark);
    if (copies) hasLatest = true;
  }
}

/** Undefined for a backup that is itself damaged, which may show only at its end. */
async function copiesIn(backups: ObjectStore, name: string, isWanted: (key: string) => boolean) {
  const object = await backups.head(name);
  if (!object) return undefined;
  const copies = new Map<string, Buffer>();
  try {
    for await (const { key, bytes } of objectsOf(backups.open(object)))
      if (isWanted(key) && !isDamaged(key, bytes)) copies.set(key, bytes);
    return copies;
  } catch (error) {
    return ignoreBadInput(error);
  }
}
