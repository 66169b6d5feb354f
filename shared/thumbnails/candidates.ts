import { Parser } from "htmlparser2";
import { ignoreBadInput } from "../base/errors.ts";
import { toArray } from "../base/iterables.ts";
import type { Parts } from "../crawls/carrel.ts";
import { collect } from "../formats/byte-reader.ts";
import { keyRanges } from "../formats/url-key.ts";
import { decodePayload } from "../formats/warc/payload.ts";
import { streamRecord } from "../formats/warc/streamed-record.ts";
import { placeOf } from "../lookup/place.ts";
import type { Crawl, Thumbnail } from "../model/crawl.ts";
import { EVERYTHING } from "../model/scope.ts";
import { all, is } from "../search/conditions.ts";
import { MOST_BYTES } from "./picture.ts";

export type PictureSources = Parts<"archive" | "derived" | "index">;

const PAGES_TRIED = 3;
const HEAD_BYTES = 256 << 10;
/** Browsertrix records a page's screenshots under its URL with these prefixes. */
const SCREENSHOTS = ["urn:thumbnail:", "urn:view:", "urn:fullPage:"];
const PREVIEWS = ["og:image", "og:image:url", "twitter:image", "twitter:image:src"];

/** The images that could stand for a crawl, best first. Each is read only when it is asked for. */
export async function* candidates(holdings: PictureSources, crawl: Crawl, pinned?: string) {
  async function* found(from: Thumbnail["from"], page: string, urls: string[]) {
    for (const url of urls) {
      const read = await readCapture(holdings, crawl, url);
      if (read)
        yield { from, page, url: read.capture.url, timestamp: read.capture.timestamp, body: read.body };
    }
  }
  const screenshotsOf = (page: string) => [
    ...SCREENSHOTS.map((prefix) => prefix + page),
    ...(crawl.receipt?.attachments ?? [])
      .filter((file) => file.page === page && /\/screenshot\.\w+$/.test(file.url))
      .map(({ url }) => url),
  ];
  const previewsOf = async (page: string) => {
    const read = await readCapture(holdings, crawl, page);
    return read?.capture.mime.includes("html") ? previewUrls(read.body, read.capture.url) : [];
  };

  if (pinned) {
    yield* found("pinned", pinned, [pinned, ...screenshotsOf(pinned)]);
    yield* found("pinned", pinned, await previewsOf(pinned));
  }
  const pages = await firstPages(holdings, crawl);
  for (const page of pages) yield* found("screenshot", page, screenshotsOf(page));
  for (const page of pages) yield* found("preview", page, await previewsOf(page));
}

async function firstPages({ index }: Parts<"index">, { id, provenance }: Crawl): Promise<string[]> {
  const named = [provenance?.mainPageUrl, ...(provenance?.seeds ?? []).map(({ url }) => url)];
  const urls = new Set(named.filter((url) => url !== undefined));
  if (urls.size === 0) {
    const condition = all(is("crawl", id), is("type", "html"), is("standing", "page"));
    for await (const { url } of index.scan(EVERYTHING, { condition, reverse: false }))
      if (urls.add(url).size >= PAGES_TRIED) break;
  }
  return [...urls].slice(0, PAGES_TRIED);
}

async function readCapture(holdings: PictureSources, crawl: Crawl, url: string) {
  const query = { ranges: keyRanges(url, "exact"), crawl: crawl.id, limit: 10 };
  const captures = await toArray(holdings.index.captures(EVERYTHING, query));
  const capture = captures.find(({ status = 200, mime }) => status === 200 && mime !== "warc/revisit");
  try {
    const source = capture && (await placeOf(holdings, crawl, capture))?.source;
    if (!source || source.size > MOST_BYTES) return undefined;
    const { http, body } = await streamRecord(source);
    const stored = await collect(body, MOST_BYTES);
    return stored && { capture, body: decodePayload(http, stored) };
  } catch (error) {
    // Ingest and audits report damage. Here it only rules a picture out.
    return ignoreBadInput(error);
  }
}

function previewUrls(html: Buffer, page: string): string[] {
  const stated = new Map<string, string>();
  new Parser({
    onopentag(tag, { property, name, content }) {
      const key = (property ?? name ?? "").toLowerCase();
      if (tag === "meta" && content && !stated.has(key)) stated.set(key, content);
    },
  }).end(html.toString("utf8", 0, HEAD_BYTES));
  return PREVIEWS.flatMap((name) => stated.get(name) ?? []).flatMap(
    (url) => URL.parse(url, page)?.href ?? [],
  );
}
