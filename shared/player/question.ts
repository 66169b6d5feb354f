// SPDX-License-Identifier: AGPL-3.0-or-later
import type { ArchiveRequest } from "@webrecorder/wabac/swlib";
import { LRUCache } from "lru-cache";
import { appendRequestQuery, postToGetUrl } from "warcio/utils";
import { MOST_REPEATS, MOST_URL_LENGTH, type Question } from "../model/replay-protocol.ts";
import { partOf } from "./payloads.ts";

/** As much of a request's body as an index keeps. */
const KEYED_BODY_LENGTH = 4096;

/** How often each open page has made each request whose answer changes. */
const made = new LRUCache<string, number>({ max: 5000 });

export async function questionOf(
  crawl: string,
  request: ArchiveRequest,
  event: FetchEvent,
): Promise<Question> {
  const { mode, method } = event.request;
  const scheme = request.referrer.includes("_/http://") ? "http:" : "https:";
  const plain = request.url.startsWith("//") ? scheme + request.url : request.url;
  const url = (await withRequestBody(plain, event.request)).slice(0, MOST_URL_LENGTH);
  const changes = mode !== "navigate" && (method === "POST" || /\.m3u8(\?|$)/.test(url));
  const key = `${event.clientId} ${url}`;
  const repeat = changes ? Math.min((made.get(key) ?? -1) + 1, MOST_REPEATS) : undefined;
  if (changes) made.set(key, repeat);
  const range = request.headers.get("Range");
  return {
    crawl,
    ts: /^\d{4,17}$/.test(request.timestamp) ? request.timestamp : "9999",
    url,
    link: mode === "navigate" && request.mod === "mp_",
    repeat,
    from: /^bytes=\d{1,15}-/.test(range ?? "") ? partOf(range)?.[0] : undefined,
  };
}

/** The URL under which an index has the answer to a request. wabac's version of that URL loses the body's escapes. */
async function withRequestBody(url: string, request: Request): Promise<string> {
  const { method, headers } = request;
  if (method === "GET" || method === "HEAD") return url;
  const postData = new Uint8Array(await request.clone().arrayBuffer());
  const converted = { method, url, headers, postData, requestBody: undefined as string | undefined };
  postToGetUrl(converted, KEYED_BODY_LENGTH);
  return appendRequestQuery(url, converted.requestBody ?? "", method);
}
