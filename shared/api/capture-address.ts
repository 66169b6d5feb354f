import type { Context } from "hono";
import { BadInputError } from "../base/errors.ts";
import { parseTime } from "../formats/timestamp.ts";
import type { Wanted } from "../lookup/preference.ts";
import { addressOf, type CaptureRef, captureStamp, rawPath, urlInPath } from "../model/addresses.ts";

const RAW = /^\/web\/(\d+)(?:(?:~|%7e)([0-9a-f]+))?id_\/(.+)/i;

/** The path is the same on the portal, which redirects, and on the replay host, which sends the bytes. */
export function rawCapturePath(capture: CaptureRef): string {
  return `/web/${captureStamp(capture)}id_/${urlInPath(addressOf(capture))}`;
}

export function asksForRaw(c: Context): boolean {
  return RAW.test(rawPath(c.req.url));
}

/** A URL at the end of a path. Most clients append it as it is, but cdx_toolkit and `urlInLink` escape all of it. */
export function embeddedUrl(written: string): string {
  if (!/^(https?|ftp|file|urn)%3a/i.test(written)) return written;
  try {
    return decodeURIComponent(written);
  } catch {
    throw new BadInputError("The URL in this address has a broken escape.");
  }
}

/** What an `id_` address asks for. */
export function wantedRaw(c: Context): Wanted {
  const [, digits = "", crawl, written = ""] = RAW.exec(rawPath(c.req.url)) ?? [];
  const { timestamp, valid } = parseTime(digits);
  if (!valid) throw new BadInputError(`${digits} is not a time. Write it as YYYYMMDDhhmmss.`);
  return { url: embeddedUrl(written), timestamp, crawl, link: true };
}
