import { LRUCache } from "lru-cache";
import { BadInputError } from "../../base/errors.ts";
import type { Holdings } from "../../crawls/carrel.ts";
import { copyKeys } from "../../model/access-copy.ts";
import type { Crawl } from "../../model/crawl.ts";
import type { Capture } from "../../model/documents.ts";
import { NotYet } from "../../model/refusal.ts";

/** The capture whose record holds a payload, and its crawl. */
export interface Held {
  crawl: Crawl;
  capture: Capture;
}

/** The redirect is followed at once, and a download that has begun outlasts its URL. */
const SIGNED_SECONDS = 60;
const RETRY_SECONDS = 15;
const asked = new LRUCache<string, true>({ max: 10_000, ttl: 60_000 });

/** It lies beside the crawl's access copy, where the sweep deletes it when it is unused, or when the file changes. */
export function payloadKeys(crawl: Crawl, capture: Pick<Capture, "id">) {
  const keys = copyKeys(crawl, `payload${capture.id}`);
  return { ...keys, file: keys.file.replace(/\.wacz$/, ".bytes") };
}

/** Where a reader who may see the capture can fetch its payload from the bucket. The first to ask has it put there. */
export async function urlOfCopy({ derived, queue }: Holdings, { crawl, capture }: Held): Promise<string> {
  const { file, refusal } = payloadKeys(crawl, capture);
  const copy = await derived.head(file);
  const url = copy && (await derived.signedUrl?.(copy, SIGNED_SECONDS, "attachment"));
  if (url) return url;
  const reason = await derived.get(refusal);
  if (reason) throw new BadInputError(JSON.parse(reason.toString()));
  if (!asked.has(derived.location + file)) {
    const { id, key, timestamp } = capture;
    await queue?.send([{ kind: "payload", key: crawl.source.key, capture: { id, key, timestamp } }]);
    asked.set(derived.location + file, true);
  }
  throw new NotYet("This capture is large, and is being made ready. Ask again shortly.", RETRY_SECONDS);
}
