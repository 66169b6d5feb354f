import { OutOfTime } from "../base/errors.ts";
import { type Clock, hashRanges, sumOf } from "../hashing/sums.ts";
import { baselineOf, type Finding, type FixityEvent, isCheck } from "../model/fixity-event.ts";
import type { ArchiveStore } from "../storage/object-store.ts";
import type { Check } from "./check.ts";

/** The most that S3 copies in one request. */
const COPY_LIMIT = 5 * 2 ** 30;

/** A version that the bucket still holds and that, read again now, has the baseline's hash. */
export async function findRestore(
  archive: ArchiveStore,
  currentKey: string,
  events: readonly FixityEvent[],
  { object, versions }: Check,
  clock: Clock,
): Promise<Finding["restore"]> {
  const baseline = baselineOf(events)?.found;
  const [, bucket, prefix] = /^s3:\/\/([^/]+)\/(.*)$/s.exec(archive.location) ?? [];
  if (!bucket || !baseline) return undefined;
  // An object with no version id has overwritten the version "null".
  const unversioned = object && !object.versionId;
  const whole = { start: 0, size: baseline.size };
  for (const { key, found } of events.filter(isCheck).reverse()) {
    if (found?.sha256 !== baseline.sha256 || (!found.versionId && unversioned)) continue;
    const versionId = found.versionId ?? "null";
    const name = `${versionId} ${key}`;
    versions[name] ??= { done: {} };
    const sums = versions[name];
    if (sums.done.failed) continue;
    try {
      await hashRanges(archive.open({ key, size: baseline.size, tag: "", versionId }), [whole], sums, clock);
    } catch (error) {
      if (error instanceof OutOfTime) throw error;
      sums.done.failed = "it cannot be read";
    }
    if (sumOf(sums, whole) !== baseline.sha256) continue;
    const [from, to] = [prefix + key, prefix + currentKey];
    const command =
      baseline.size <= COPY_LIMIT
        ? `aws s3api copy-object --bucket=${bucket} --key=${quoted(to)} --copy-source=${quoted(`${bucket}/${from}?versionId=${versionId}`)}`
        : `aws s3api get-object --bucket=${bucket} --key=${quoted(from)} --version-id=${quoted(versionId)} ${baseline.sha256} && ` +
          `aws s3 cp ${baseline.sha256} ${quoted(`s3://${bucket}/${to}`)}`;
    return { versionId, command };
  }
  return undefined;
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
