import { type Clock, hashRanges, OutOfTime, type Sums, sumOf } from "../hashing/sums.ts";
import { type Finding, type FixityEvent, type Hashed, isCheck } from "../model/fixity-event.ts";
import type { ArchiveStore } from "../storage/object-store.ts";

/** The most that S3 copies in one request. */
const COPY_LIMIT = 5 * 2 ** 30;

export interface RestoreSearch {
  archive: ArchiveStore;
  key: string;
  baseline: Hashed;
  events: readonly FixityEvent[];
  /** Whether the key holds an object with no version id. Such an object has overwritten the version "null". */
  unversioned: boolean;
  /** By version, for those that have been begun. */
  versions: Record<string, Sums>;
}

/** A version that the bucket still holds and that, read again now, has the baseline's hash. */
export async function findRestore(search: RestoreSearch, clock: Clock): Promise<Finding["restore"]> {
  const { archive, baseline, versions } = search;
  const [, bucket, prefix] = /^s3:\/\/([^/]+)\/(.*)$/s.exec(archive.location) ?? [];
  if (!bucket) return undefined;
  const whole = { start: 0, size: baseline.size };
  for (const { key, found } of search.events.filter(isCheck).reverse()) {
    if (found?.sha256 !== baseline.sha256 || (!found.versionId && search.unversioned)) continue;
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
    const [from, to] = [prefix + key, prefix + search.key];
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
