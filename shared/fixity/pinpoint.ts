import { msg } from "../base/messages.ts";
import type { HashedMember, Inventory } from "../catalog/fixity-inventory.ts";
import { wholeFile } from "../formats/zip/member.ts";
import { type HashRange, sumOf } from "../hashing/sums.ts";
import type { Damage, Hashed } from "../model/fixity-event.ts";
import { placesOf } from "./baseline-sums.ts";
import { damagedRecords, type Scanning } from "./records.ts";

/** What a file must have hashed to be compared with a baseline: its places, and its members where they now lie. */
export function comparedRanges(baseline: Hashed & Inventory, parts: HashedMember[]): HashRange[] {
  const present = new Map(parts.map((part) => [part.name, part]));
  const moved = baseline.parts.flatMap((old) => hashedAsBefore(present.get(old.name), old) ?? []);
  return [...placesOf(baseline.parts, baseline.size), ...moved.filter(({ fault }) => !fault)];
}

/** The manifest may have changed, and with it the way in which a member is hashed. */
function hashedAsBefore(
  part: HashedMember | undefined,
  { algorithm, form }: HashedMember,
): HashedMember | undefined {
  return part && { ...part, algorithm, form };
}

/** A bare WARC or ARC, as the only part of itself. */
export function wholeAsWarc(size: number): HashedMember {
  return { ...wholeFile(size), role: "warc" };
}

/** Where a file differs from its baseline. `hashing` must hold the sums of `comparedRanges`. */
export async function pinpoint(
  baseline: Hashed & Inventory,
  parts: HashedMember[],
  hashing: Scanning,
): Promise<Damage[]> {
  const { file, sums } = hashing;
  const sumThen = (range: HashRange) => sumOf({ done: baseline.sums }, range);
  const resized =
    file.size === baseline.size
      ? []
      : [{ member: null, reason: msg("resized", { before: baseline.size, size: file.size }) }];
  if (baseline.parts.length === 0) {
    const records = await damagedRecords(parts.length > 0 ? parts : [wholeAsWarc(file.size)], [], hashing);
    return resized.length + records.length > 0
      ? [...records, ...resized]
      : [{ member: null, reason: msg("bytes-changed") }];
  }

  const present = new Map(parts.map((part) => [part.name, part]));
  const damage: Damage[] = [];
  const changed: HashedMember[] = [];
  const intact: HashedMember[] = [];
  for (const old of baseline.parts.filter(({ fault }) => !fault)) {
    const moved = hashedAsBefore(present.get(old.name), old);
    const same = [old, moved].find((part) => part && sumOf(sums, part) === sumThen(old));
    if (same) intact.push(same);
    // With no directory to go by, a member is looked for where it was.
    else if (parts.length > 0 && !moved) damage.push({ member: old.name, reason: msg("member-gone") });
    else {
      const part = moved && !moved.fault ? moved : old;
      const isCut = part.start + part.size > file.size;
      damage.push({ member: old.name, reason: msg(isCut ? "member-cut" : "bytes-changed") });
      changed.push(part);
    }
  }
  const known = new Set(baseline.parts.flatMap(({ name, start }) => [name, start]));
  for (const { name, start, fault } of parts) {
    if (!fault && !known.has(name) && (!known.has(start) || damage.length > 0))
      damage.push({ member: name, reason: msg("member-added") });
  }
  const directory = placesOf(baseline.parts, baseline.size).at(-1) as HashRange;
  if (damage.length === 0) {
    const inDirectory = sumOf(sums, directory) !== sumThen(directory);
    const reason = msg(inDirectory ? "directory-changed" : "gaps-changed");
    damage.push({ member: null, offset: inDirectory ? directory.start : undefined, reason });
  }
  return [...(await damagedRecords(changed, intact, hashing)), ...damage, ...resized];
}
