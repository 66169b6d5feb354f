import { findInCopy } from "../copies/find-in-copy.ts";
import type { Holdings } from "../crawls/carrel.ts";
import { type RangeSource, sliceSource } from "../formats/range-source.ts";
import { copyKeys } from "../model/access-copy.ts";
import type { Crawl } from "../model/crawl.ts";
import type { Capture } from "../model/documents.ts";
import type { StoredObject } from "../model/stored-object.ts";
import type { ArchiveStore } from "../storage/object-store.ts";

/** Where one record lies: in the original, or in its access copy. */
export interface Place {
  store: ArchiveStore;
  object: StoredObject;
  start: number;
  /** The record's bytes, perhaps gzipped, as far as its index line says that they go. */
  source: RangeSource;
}

/** Undefined if the record is lost, or can be read only from an access copy that is not ready. */
export async function placeOf(
  { archive, derived }: Pick<Holdings, "archive" | "derived">,
  crawl: Crawl,
  capture: Capture,
): Promise<Place | undefined> {
  if (capture.revision !== crawl.revision || capture.recordLost) return undefined;
  if (capture.record) return at(archive, crawl.source, capture.record);
  const copy = await derived.head(copyKeys(crawl).file);
  return copy && at(derived, copy, await findInCopy(derived, copy, capture));
}

function at(store: ArchiveStore, object: StoredObject, range?: { start?: number; length: number }) {
  const { start, length = 0 } = range ?? {};
  if (start === undefined) return undefined;
  return { store, object, start, source: sliceSource(store.open(object), start, length) };
}
