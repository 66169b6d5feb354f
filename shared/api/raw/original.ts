import type { Scope } from "../../access/scope.ts";
import { parseTime } from "../../formats/timestamp.ts";
import { keyRanges } from "../../formats/url-key.ts";
import { digestInHex } from "../../formats/warc/digest.ts";
import { unbracketed } from "../../formats/warc/header.ts";
import type { Capture } from "../../search/documents.ts";
import type { SearchIndex } from "../../search/search-index.ts";
import type { StreamedRecord } from "./record.ts";

const MOST_CANDIDATES = 10_000;

/** The capture that holds a revisit's payload, among those of its collection that this reader may see. */
export async function findOriginal(
  index: SearchIndex,
  scope: Scope,
  revisit: Capture,
  { warc }: StreamedRecord,
): Promise<Capture | undefined> {
  const { collection } = revisit;
  const payload = digestInHex(warc.get("warc-payload-digest") ?? revisit.digest);
  const url = unbracketed(warc.get("warc-refers-to-target-uri") ?? revisit.url);
  const date = parseTime(warc.get("warc-refers-to-date") ?? "");
  const samePayload = (capture: Capture) => payload !== "" && digestInHex(capture.digest) === payload;

  async function latest(url: string, times: { from?: string; to?: string }, fits = (_: Capture) => true) {
    const query = { ranges: keyRanges(url, "exact"), collection, reverse: true, limit: MOST_CANDIDATES };
    for await (const capture of index.captures(scope, { ...query, ...times })) {
      if (capture.mime !== "warc/revisit" && capture.id !== revisit.id && fits(capture)) return capture;
    }
    return undefined;
  }

  const second = date.timestamp.slice(0, 19);
  const named = date.valid ? { from: `${second}.000Z`, to: `${second}.999Z` } : undefined;
  const byDigest = (named && (await latest(url, named, samePayload))) ?? (await latest(url, {}, samePayload));
  if (byDigest) return byDigest;
  const [page] = await index.originals(scope, [payload], { collection });
  if (page) return latest(page.url, { from: page.timestamp, to: page.timestamp }, ({ id }) => id === page.id);

  // Digests do not help where there is none, where it is of another algorithm, or where it is a 304's own.
  const notModified = warc.get("warc-profile")?.includes("server-not-modified");
  const mayBe = ({ digest, status = 200 }: Capture) =>
    notModified ? status < 300 : payload === "" || digestInHex(digest).length !== payload.length;
  if (named) return latest(url, named, mayBe);
  return notModified || payload === "" ? latest(url, { to: revisit.timestamp }, mayBe) : undefined;
}
