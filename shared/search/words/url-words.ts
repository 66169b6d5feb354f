import { unescape as percentDecode } from "node:querystring";
import { domainToUnicode } from "node:url";

/** A URL as a person reads it: no scheme, `www.` or escapes. */
export function urlWords({ hostname, port, pathname, search }: URL): string {
  return `${domainToUnicode(hostname).replace(/^www\d*\./, "")} ${port} ${percentDecode(pathname + search)}`;
}
