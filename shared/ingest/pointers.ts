import type { Captured, Page } from "../model/documents.ts";
import { askedKey, pointerId } from "../model/withdrawn.ts";
import { type PreparedPage, preparePage } from "../search/prepare-page.ts";
import { NO_CONTENT } from "../text/page-type.ts";
import type { PageTask, ParsedRecord } from "./plan.ts";
import type { Work } from "./work.ts";

/** A page with no content, which no reader finds. */
export function hiddenPage(captured: Captured, more: Partial<Page>): Page {
  return {
    standing: "hidden",
    listed: false,
    textFrom: "none",
    payload: "",
    ...captured,
    ...NO_CONTENT,
    ...more,
  };
}

/**
 * A record that names another URL, as a redirect or a revisit does, gets a hidden page with that URL as its content source.
 * A rule for the URL then reaches the record, even in a crawl that never captured it.
 */
export async function addPointer(
  work: Work,
  { captured, listed }: PageTask,
  { location, revisit, repeats = revisit, status = captured.status }: ParsedRecord = {},
  page?: PreparedPage,
): Promise<void> {
  if (!location && !repeats) return;
  const add = (more: Partial<Page>) => work.writer.addPage(preparePage(hiddenPage(captured, more)), 0);
  const point = async (as: "redirect" | "revisit", url: string, more: Partial<Page>) => {
    const id = pointerId(captured.id, as);
    const contentKey = askedKey(url);
    if (contentKey !== askedKey(captured.url)) await add({ id, contentKey, pointer: true, ...more });
  };
  // The revisit's pointer has no status, so that `followRedirects` does not take it for a redirect.
  if (repeats) await point("revisit", repeats.url, { contentTime: repeats.date, status: undefined });
  if (!location) return;
  await point("redirect", location, { status });
  if (!page && !listed) return;
  work.cursor.hasRedirectedPages = true;
  // A redirected seed with no text is no page, but its title is its target's, so rules must still reach it.
  if (!page) await add({ status, redirect: { key: askedKey(location), standing: "hidden" } });
}
