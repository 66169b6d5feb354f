import { hashOf } from "../base/ids.ts";
import { digestInHex } from "../formats/warc/digest.ts";
import { isRedirect } from "../model/capture-kinds.ts";
import type { Capture } from "../model/documents.ts";
import type { Scope } from "../model/scope.ts";
import type { SearchIndex } from "../search/search-index.ts";
import { withoutTitle } from "../text/difference.ts";

/** Once this much text has been read, earlier captures are compared by digest alone. */
const MOST_CHARACTERS = 20_000_000;
const PAGES_AT_ONCE = 25;

/** `same-text`: the bytes differ, or may. `bytes`: they differ, and there is no text to go by. */
export type Change = "first" | "same" | "same-text" | "text" | "bytes" | "unknown" | "redirect";

export interface Version {
  capture: Capture;
  change: Change;
  /** The capture that it was compared with. */
  before?: Capture;
}

interface Text {
  hash: string;
  source: string;
}

/** How each capture differs from the one before it. Both lists are latest first. */
export async function versionsOf(index: SearchIndex, scope: Scope, captures: Capture[]): Promise<Version[]> {
  const texts = new Map<string, Text>();
  for (let at = 0, read = 0; at < captures.length && read < MOST_CHARACTERS; at += PAGES_AT_ONCE) {
    const ids = captures.slice(at, at + PAGES_AT_ONCE).map(({ id }) => id);
    for (const { id, title, text, textFrom, standing } of await index.pages(scope, {
      ids,
      limit: ids.length,
    })) {
      read += text.length;
      if (text && standing !== "hidden")
        texts.set(id, {
          hash: hashOf([title, withoutTitle({ title, text }).replace(/\s+/g, "")]),
          source: textFrom,
        });
    }
  }
  let latest: Capture | undefined;
  const versions = captures.toReversed().map((capture): Version => {
    // A redirect from http to https shares its target's key, and would make every visit look like two changes.
    if (isRedirect(capture.status)) return { capture, change: "redirect" };
    const before = latest;
    latest = capture;
    return { capture, before, change: before ? changeBetween(before, capture, texts) : "first" };
  });
  return versions.reverse();
}

function changeBetween(before: Capture, after: Capture, texts: Map<string, Text>): Change {
  const [a, b] = [digestInHex(before.digest), digestInHex(after.digest)];
  const sameBytes = a !== "" && a === b;
  const [old, now] = [texts.get(before.id), texts.get(after.id)];
  if (old && now) {
    if (old.hash === now.hash) return sameBytes ? "same" : "same-text";
    // Scripts can draw other text from the same bytes, but two ways of reading a page differ by themselves.
    return sameBytes && old.source !== now.source ? "same" : "text";
  }
  if (sameBytes) return "same";
  // Digests of two algorithms say nothing, nor does that of a reply with no body.
  return a && a.length === b.length && before.status !== 304 && after.status !== 304 ? "bytes" : "unknown";
}
