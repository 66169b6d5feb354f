import { msg } from "../base/messages.ts";
import type { Parts } from "../crawls/carrel.ts";
import { redacted } from "../ledger/privacy.ts";
import { isBareKey } from "../model/archive-key.ts";
import type { Crawl } from "../model/crawl.ts";
import type { Capture } from "../model/documents.ts";
import { type Damage, MOST_DAMAGE } from "../model/fixity-event.ts";
import { EVERYTHING } from "../model/scope.ts";
import { readJson } from "../storage/read-json.ts";

/**
 * The captures that lay past `size` in a crawl's baseline. Only the search index knows them, and only until the
 * shorter file is indexed, so ingest asks first and the answer is kept.
 */
export async function capturesPast(
  { derived, index }: Parts<"derived" | "index">,
  crawl: Crawl,
  size: number,
): Promise<Damage[]> {
  const baseline = crawl.fixity?.baseline;
  if (!baseline || size >= baseline.size) return [];
  const key = `audits/lost/${crawl.id}/${baseline.sha256}-${size}.json`;
  const kept = await readJson<Damage[]>(derived, key);
  if (kept || crawl.sha256 !== baseline.sha256) return kept ?? [];

  const lost: Damage[] = [];
  for await (const capture of index.documentsOf(EVERYTHING, crawl, "captures")) {
    const { record, url, package: inner } = capture as Capture;
    if (!record || record.start + record.length <= size) continue;
    const member = isBareKey(crawl.source.key) ? null : inner ? `${inner}/${record.warc}` : record.warc;
    lost.push({ member, offset: record.offset, url: redacted(url), reason: msg("lost-capture") });
    if (lost.length > MOST_DAMAGE) break;
  }
  lost.sort((a, b) => (a.member ?? "").localeCompare(b.member ?? "") || (a.offset ?? 0) - (b.offset ?? 0));
  if (lost.length > 0) await derived.put(key, JSON.stringify(lost));
  return lost;
}

/** Merges `lost` into `changes`: a change at a lost capture's offset gets its URL, and the other lost captures are added. */
export function withLost(changes: Damage[], lost: Damage[]): Damage[] {
  const at = (place: Damage) => (other: Damage) =>
    other.member === place.member && other.offset === place.offset;
  const named: Damage[] = changes.map((place) => ({ ...place, url: place.url ?? lost.find(at(place))?.url }));
  const others = lost.filter((place) => !changes.some(at(place)));
  return named.toSpliced(named.findLastIndex(({ offset }) => offset !== undefined) + 1, 0, ...others);
}
