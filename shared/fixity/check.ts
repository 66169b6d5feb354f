import { asMessage, CodedError, isColdStorage, ObjectChangedError } from "../base/errors.ts";
import { type Message, msg } from "../base/messages.ts";
import { eventsOf } from "../catalog/fixity-history.ts";
import { loadInventory, saveInventory } from "../catalog/fixity-inventory.ts";
import type { Parts } from "../crawls/carrel.ts";
import type { RangeSource } from "../formats/range-source.ts";
import { type Clock, hashRanges, type Sums, sumOf } from "../hashing/sums.ts";
import { carryBaseline, whereabouts } from "../ingest/duplicates.ts";
import { capturesPast, withLost } from "../ingest/lost-captures.ts";
import type { Crawl } from "../model/crawl.ts";
import {
  baselineOf,
  baselinesOf,
  cappedDamage,
  type Finding,
  type FixityEvent,
  lastMeasurement,
  type Measurement,
  openDoubt,
} from "../model/fixity-event.ts";
import { isOnDisk } from "../model/link-key.ts";
import type { StoredObject } from "../model/stored-object.ts";
import { statedSha256 } from "../remote/link.ts";
import { revisionOf } from "../storage/fingerprint.ts";
import { assess } from "./assess.ts";
import { rangesOf } from "./baseline-sums.ts";
import { type Package, packagesOf, partsOf } from "./contents.ts";
import { comparedRanges, pinpoint, wholeAsWarc } from "./pinpoint.ts";
import { damagedRecords, type Scan } from "./records.ts";
import { findRestore } from "./restore.ts";
import { signatureSince } from "./signature.ts";

export type CheckParts = Parts<"archive" | "catalog" | "derived" | "index" | "settings">;

/** All that the check of one object has done so far. Each turn goes through the same steps, and skips what is here. */
export interface Check {
  /** Absent if the key holds nothing. */
  object?: StoredObject;
  deep?: boolean;
  /** A curator is about to accept what is read. */
  accept?: boolean;
  sums: Sums;
  packages?: Package[];
  scans: Record<string, Scan>;
  /** The sums of the earlier versions that might restore the file. */
  versions: Record<string, Sums>;
}

/** The archive, and not Carrel's own state, failed to answer. */
export class ReadFault extends CodedError {
  constructor(cause: unknown) {
    super(asMessage(cause), { cause });
  }
}

export function newCheck(
  object: StoredObject | undefined,
  { deep, accept }: Pick<Check, "deep" | "accept"> = {},
): Check {
  return { object, deep, accept, sums: { done: {} }, scans: {}, versions: {} };
}

/** A read that fails says nothing of the bytes, but the object's size and version may. */
export function unreadFinding(fault: Error, events: FixityEvent[], object?: StoredObject): Finding {
  const baseline = baselineOf(events)?.found;
  const finding = (result: Finding["result"], note: Message): Finding => ({
    type: "audit",
    result,
    expected: baseline?.sha256,
    damage: [],
    note,
  });
  if (!(fault instanceof ReadFault && isColdStorage(fault))) return finding("UNREADABLE", asMessage(fault));
  if (!baseline || !object || lastMeasurement(events)?.revision === revisionOf(object))
    return finding("ARCHIVED", fault.coded);
  return object.size === baseline.size
    ? finding("UNREADABLE", msg("cold-and-rewritten"))
    : finding("MODIFIED", msg("cold-and-resized", { size: object.size, baseline: baseline.size }));
}

/** Reads an object and compares it with the crawl's baseline. Throws OutOfTime, ReadFault or ObjectChangedError. */
export async function runCheck(
  carrel: CheckParts,
  crawl: Crawl,
  events: FixityEvent[],
  check: Check,
  clock: Clock,
): Promise<Finding> {
  const doubt = openDoubt(events);
  const expected = baselineOf(events)?.found.sha256;
  // With part of the history lost, it is not known what to compare the file with.
  if (doubt?.result === "UNREADABLE" && !check.accept)
    return { type: "audit", result: doubt.result, expected, damage: [], note: doubt.note };
  const finding = await compare(carrel, crawl, events, check, clock);
  const stated = expected ? undefined : await statedSha256(carrel.catalog, crawl.source.key);
  if (stated && finding.found && finding.found.sha256 !== stated) {
    const note = msg("not-as-stated", { stated });
    // Only a curator can make these bytes the baseline. `doubt` has the acceptance recorded as an event.
    const standing = check.accept ? { doubt: true } : ({ type: "audit", expected: stated } as const);
    return { ...finding, ...standing, result: "MODIFIED", note };
  }
  if (events.length === 0 && finding.found && (await carryBaseline(carrel.catalog, crawl, finding.found)))
    return compare(carrel, crawl, await eventsOf(carrel.catalog, crawl), check, clock);
  return doubt?.result === "MODIFIED" && finding.found
    ? { ...finding, result: doubt.result, note: doubt.note }
    : finding;
}

async function compare(
  carrel: CheckParts,
  crawl: Crawl,
  events: FixityEvent[],
  check: Check,
  clock: Clock,
): Promise<Finding> {
  const { archive, catalog } = carrel;
  const { object, deep, sums, scans } = check;
  const baseline = baselineOf(events)?.found;
  const expected = baseline?.sha256;
  const restore = () => findRestore(archive, crawl.source.key, events, check, clock);
  if (!object) {
    const note = await whereabouts(carrel, crawl);
    return { type: "audit", result: "MISSING", expected, damage: [], note, restore: await restore() };
  }

  const file = { ...guarded(archive.open(object)), onDisk: isOnDisk(archive, object.key) };
  const hashing = { file, sums, scans, clock };
  const whole = { start: 0, size: file.size };
  const identity = { revision: revisionOf(object), versionId: object.versionId };
  // A routine audit needs only the one hash.
  if (baseline?.size === file.size) await hashRanges(file, [whole], sums, clock);
  const isSame = baseline !== undefined && sumOf(sums, whole) === expected;
  // The verdict on a domain's signature rests on the trusted roots, which may have changed.
  if (isSame && !deep && baseline.signature.kind !== "domain")
    return { type: "audit", result: "OK", expected, found: { ...baseline, ...identity }, damage: [] };

  const inventory = baseline && (await loadInventory(catalog, crawl.id, baseline.sha256));
  const before = baseline && { ...baseline, parts: [], sums: {}, ...inventory };
  if (isSame) Object.assign(sums.done, inventory?.sums);
  check.packages ??= await packagesOf(file);
  const { packages } = check;
  const parts = partsOf(packages);
  // The first `baseline.size` bytes tell whether the file has only grown.
  const compared = before ? [...comparedRanges(before, parts), { start: 0, size: before.size }] : [];
  await hashRanges(file, [...rangesOf(packages, file.size), ...compared], sums, clock);
  const assessment = await assess(packages, hashing, carrel.settings);
  const sha256 = sumOf(sums, whole) as string;
  const found: Measurement = { size: file.size, sha256, ...assessment, ...identity };
  if (baseline) found.signature = signatureSince(baseline.signature, found);

  const isChanged = before && !isSame;
  // A ZIP that still has its directory was not cut, and an audit must not depend on the search index.
  const lost =
    isChanged && parts.length === 0 ? await capturesPast(carrel, crawl, file.size).catch(() => []) : [];
  const changes = isChanged ? await pinpoint(before, parts, hashing) : [];
  // On arrival, only the WARCs that fail their manifest's hash are searched for damaged records.
  const faulty = new Set(baseline ? [] : found.faults.map(({ member }) => member));
  const all = packages.length > 0 ? parts : [wholeAsWarc(file.size)];
  const searched = deep ? all : parts.filter(({ name }) => faulty.has(name));
  const records = await damagedRecords(searched, parts, hashing);
  if (!deep && !isChanged)
    found.faults = isSame ? baseline.faults : cappedDamage([...records, ...found.faults]);
  const finding: Finding = {
    type: baseline ? "audit" : "baseline",
    result: isChanged ? "MODIFIED" : "OK",
    expected,
    found,
    damage: cappedDamage(withLost([...new Set([...changes, ...(deep ? records : [])])], lost)),
    deep,
    note: isChanged ? changeNote(events, before, found, sums) : undefined,
    restore: isChanged ? await restore() : undefined,
  };
  await saveInventory(catalog, crawl.id, found.sha256, { parts, sums: sums.done });
  return finding;
}

/** What makes a change less grave than it looks. */
function changeNote(
  events: FixityEvent[],
  baseline: Measurement,
  found: Measurement,
  sums: Sums,
): Message | undefined {
  const all = baselinesOf(events);
  const former = all.find((one) => one.found.sha256 === found.sha256);
  if (former) return msg(former === all[0] ? "matches-first" : "matches-earlier", { at: former.at });
  if (found.size > baseline.size && sumOf(sums, { start: 0, size: baseline.size }) === baseline.sha256)
    return msg("only-grown", { size: baseline.size });
  return undefined;
}

function guarded(source: RangeSource): RangeSource {
  const fail = (error: unknown) =>
    Promise.reject(error instanceof ObjectChangedError ? error : new ReadFault(error));
  return {
    name: source.name,
    size: source.size,
    read: (offset, length, spare) => source.read(offset, length, spare).catch(fail),
  };
}
