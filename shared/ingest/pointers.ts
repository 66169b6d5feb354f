import type { Captured, Page } from "../model/documents.ts";
import { askedKey, pointerId } from "../model/withdrawn.ts";
import { type PreparedPage, preparePage } from "../search/prepare-page.ts";
import { NO_CONTENT } from "../text/page-type.ts";
import type { PageTask } from "./plan.ts";
import type { Reading } from "./reading.ts";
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
 * A record that names another URL, as a redirect or a revisit does, gets a hidden page that borrows from that URL.
 * A rule for the URL then reaches the record, even in a crawl that never captured it.
 */
export async function addPointer(
  work: Work,
  { captured, listed }: PageTask,
  { location, revisit, repeats = revisit, status = captured.status }: Reading = {},
  page?: PreparedPage,
): Promise<void> {
  if (!location && !repeats) return;
  const add = (more: Partial<Page>) => work.writer.addPage(preparePage(hiddenPage(captured, more)), 0);
  const point = async (id: string, url: string, more: Partial<Page>) => {
    const lenderKey = askedKey(url);
    if (lenderKey !== askedKey(captured.url)) await add({ id, lenderKey, pointer: true, ...more });
  };
  // Without a status, it is not taken for a hop.
  if (repeats)
    await point(pointerId(captured.id, "revisit"), repeats.url, {
      lenderTime: repeats.date,
      status: undefined,
    });
  if (!location) return;
  await point(pointerId(captured.id, "redirect"), location, { status });
  if (!page && !listed) return;
  work.cursor.hasRedirectedPages = true;
  // Without text it is no page, but as a seed it still has the title of the one that it led to.
  if (!page) await add({ status, redirect: { key: askedKey(location), standing: "hidden" } });
}
