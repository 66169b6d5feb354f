import { urlKey } from "../../formats/url-key.ts";
import type { Lookup } from "../../lookup/lookup.ts";
import { mayRedirect } from "../../lookup/preference.ts";
import { isLinkable, urlInPath } from "../../model/addresses.ts";
import type { Capture } from "../../model/documents.ts";
import { rawCapturePath } from "../capture-address.ts";
import { isSendable } from "./headers.ts";

/** Where an archived Location leads within the archive. */
export async function redirectOf(
  lookup: Lookup,
  capture: Capture,
  url?: string,
): Promise<string | undefined> {
  if (!url || !isLinkable(url) || !isSendable(url)) return undefined;
  const { crawl, timestamp } = capture;
  if (urlKey(url) !== capture.key) return rawCapturePath({ url, crawl, timestamp });

  // From http to https, or to a closing slash: the capture nearest to that address might be this one again.
  const spelled = (one: Capture, as: string) => urlInPath(one.url) === urlInPath(as);
  for await (const one of lookup.choices({ url, crawl, timestamp })) {
    const leadsOn = !mayRedirect(one) || (spelled(one, url) && !spelled(one, capture.url));
    if (one.id !== capture.id && leadsOn) return rawCapturePath(one);
  }
  return undefined;
}
