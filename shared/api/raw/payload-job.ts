import * as z from "zod";
import { LimitError } from "../../base/errors.ts";
import { msg } from "../../base/messages.ts";
import { makeCopy } from "../../copies/make-copy.ts";
import type { Parts } from "../../crawls/carrel.ts";
import { hex, type JobKind, ofKey } from "../../crawls/jobs/kind.ts";
import type { JobTurn } from "../../crawls/jobs/turn.ts";
import { ByteReader } from "../../formats/byte-reader.ts";
import type { RangeSource } from "../../formats/range-source.ts";
import { onlyKey } from "../../formats/url-key.ts";
import { streamRecord } from "../../formats/warc/streamed-record.ts";
import { placeOf } from "../../lookup/place.ts";
import type { JobOf } from "../../model/job.ts";
import { EVERYTHING } from "../../model/scope.ts";
import type { ResumableUpload } from "../../storage/resumable-upload.ts";
import { payloadOf } from "./payload.ts";
import { payloadKeys } from "./payload-copy.ts";

/** Every turn unpacks the record from its start, and a small one can unpack to terabytes. */
const MOST_GIB = 32;
const STEP_BYTES = 8 << 20;

const schema = ofKey({ capture: z.object({ id: hex, key: z.string().min(1), timestamp: z.string() }) });

declare module "../../model/job.ts" {
  interface JobKinds {
    payload: z.infer<typeof schema>;
  }
}

/** Copies into `derived/` a payload that is too large for a site to send. */
export const payloadJob: JobKind<"payload"> = {
  kind: "payload",
  schema,
  async steps(carrel, job, turn) {
    const crawl = await carrel.catalog.crawlAt(job.key);
    const capture = crawl && (await captureOf(carrel, crawl.id, job));
    const source = capture && (await placeOf(carrel, crawl, capture))?.source;
    if (!source) return "done";
    const keys = payloadKeys(crawl, capture);
    await carrel.derived.put(keys.used, new Date().toISOString());
    await makeCopy(carrel.derived, turn, {
      keys,
      fresh: {},
      write: (upload) => fill(upload, source, turn),
      refusal: ({ reason }) => reason,
    });
    return "done";
  },
};

async function captureOf({ index }: Parts<"index">, crawl: string, job: JobOf<"payload">) {
  const { id, key, timestamp } = job.capture;
  const query = { ranges: [onlyKey(key)], crawl, from: timestamp, to: timestamp };
  for await (const capture of index.captures(EVERYTHING, query)) if (capture.id === id) return capture;
  return undefined;
}

async function fill(upload: ResumableUpload, source: RangeSource, turn: JobTurn): Promise<void> {
  const reading = new AbortController();
  try {
    const { body, size } = await payloadOf(await streamRecord(source, reading.signal));
    const reader = new ByteReader(body);
    await reader.skip(upload.size);
    for (;;) {
      if ((size ?? upload.size) > MOST_GIB * 2 ** 30)
        throw new LimitError(msg("payload-too-large", { gib: MOST_GIB }));
      for await (const chunk of reader.stream(STEP_BYTES)) await upload.write(chunk);
      if (await reader.atEnd()) return;
      await turn.step(() => upload.save());
    }
  } finally {
    reading.abort();
  }
}
