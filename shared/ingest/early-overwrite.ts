import { msg } from "../base/messages.ts";
import { eventsOf, recordEvent } from "../catalog/fixity-history.ts";
import type { Parts } from "../crawls/carrel.ts";
import { sliceSource } from "../formats/range-source.ts";
import { endsWhole } from "../formats/warc/bare.ts";
import { isBareKey } from "../model/archive-key.ts";
import type { Crawl } from "../model/crawl.ts";
import type { StoredObject } from "../model/stored-object.ts";
import { fingerprintOf } from "../storage/fingerprint.ts";

/** Records that a crawl's file was replaced before it had a baseline, which no later audit could detect. */
export async function recordEarlyOverwrite(
  { archive, catalog }: Parts<"archive" | "catalog">,
  crawl: Crawl,
  object: StoredObject,
): Promise<void> {
  const { key, size, versionId } = crawl.source;
  if (crawl.status !== "indexed" || (await eventsOf(catalog, crawl)).length > 0) return;
  const isBare = isBareKey(key);
  const beginning = sliceSource(archive.open(object), 0, size);
  const wasUnfinished =
    crawl.warnings.some(({ code }) => code === (isBare ? "damaged-warc" : "truncated")) &&
    object.size > size &&
    (await fingerprintOf(beginning)) === crawl.fingerprint &&
    !(isBare && (await endsWhole(beginning)));
  if (wasUnfinished) return;
  await recordEvent(catalog, crawl, {
    type: "audit",
    result: "MODIFIED",
    key,
    by: "ingest",
    damage: [],
    doubt: true,
    note: versionId
      ? msg("version-overwritten-early", { size, versionId })
      : msg("overwritten-early", { size }),
  });
}
