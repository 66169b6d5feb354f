import { BadInputError, LimitError, ObjectChangedError } from "../../base/errors.ts";
import type { Carrel } from "../../crawls/carrel.ts";
import { ByteReader } from "../../formats/byte-reader.ts";
import type { RangeSource } from "../../formats/range-source.ts";
import { onlyKey } from "../../formats/url-key.ts";
import { streamRecord } from "../../formats/warc/streamed-record.ts";
import { placeOf } from "../../lookup/place.ts";
import type { JobOf, Turn, Verdict } from "../../model/job.ts";
import { EVERYTHING } from "../../model/scope.ts";
import { UploadLostError } from "../../storage/object-store.ts";
import { readJson } from "../../storage/read-json.ts";
import { beginUpload, ResumableUpload, type UploadState } from "../../storage/resumable-upload.ts";
import { payloadOf } from "./payload.ts";
import { payloadKeys } from "./payload-copy.ts";

/** Every turn unpacks the record from its start, and a small one can unpack to terabytes. */
const MOST_GIB = 32;
/** A turn adds at least this much, however long it took to find its place. */
const STEP_BYTES = 8 << 20;

/** Takes one turn at the copy of a payload. It ends with the file, or with the reason why there can be none. */
export async function copyPayload(carrel: Carrel, job: JobOf<"payload">, turn: Turn): Promise<Verdict> {
  const { catalog, derived } = carrel;
  const crawl = await catalog.crawlAt(job.key);
  const capture = crawl && (await captureOf(carrel, crawl.id, job));
  if (!crawl || !capture) return "done";
  const keys = payloadKeys(crawl, capture);
  if ((await derived.head(keys.file)) || (await derived.head(keys.refusal))) return "done";
  await derived.put(keys.used, new Date().toISOString());

  const cursor = `${keys.work}cursor.json`;
  const state = (await readJson<UploadState>(derived, cursor)) ?? (await beginUpload(derived, keys.file));
  await derived.put(cursor, JSON.stringify(state));
  let verdict: Verdict = "done";
  try {
    const source = (await placeOf(carrel, crawl, capture))?.source;
    const upload = await ResumableUpload.open(derived, state, { store: derived, prefix: keys.work });
    if (source && !(await fill(upload, source, turn))) {
      await derived.put(cursor, JSON.stringify(state));
      return "more";
    }
  } catch (error) {
    if (error instanceof UploadLostError) verdict = "more";
    else if (error instanceof ObjectChangedError) verdict = { kind: "ingest", key: job.key };
    else if (error instanceof BadInputError) await derived.put(keys.refusal, error.reason);
    else throw error;
  }
  await derived.parts.abort(state);
  await derived.deleteAll(keys.work);
  return verdict;
}

async function captureOf({ index }: Carrel, crawl: string, job: JobOf<"payload">) {
  const { id, key, timestamp } = job.capture;
  const query = { ranges: [onlyKey(key)], crawl, from: timestamp, to: timestamp };
  for await (const capture of index.captures(EVERYTHING, query)) if (capture.id === id) return capture;
  return undefined;
}

/** True if the upload is finished, and false if it is saved for another turn. */
async function fill(upload: ResumableUpload, source: RangeSource, { deadline }: Turn): Promise<boolean> {
  const reading = new AbortController();
  try {
    const { body, size } = await payloadOf(await streamRecord(source, reading.signal));
    const reader = new ByteReader(body);
    await reader.skip(upload.size);
    do {
      if ((size ?? upload.size) > MOST_GIB * 2 ** 30)
        throw new LimitError(`it is larger than ${MOST_GIB} GiB`);
      for await (const chunk of reader.stream(STEP_BYTES)) await upload.write(chunk);
      if (await reader.atEnd()) return upload.finish().then(() => true);
    } while (Date.now() < deadline);
    await upload.save();
    return false;
  } finally {
    reading.abort();
  }
}
