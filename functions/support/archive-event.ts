import { unescape as percentDecode } from "node:querystring";
import * as z from "zod";
import { isArchiveKey } from "../../shared/model/archive-key.ts";
import type { Job } from "../../shared/model/job.ts";

const eventSchema = z.object({ detail: z.object({ object: z.object({ key: z.string() }) }) });

/**
 * The cues for one of S3's EventBridge events. AWS does not say whether such an event's key is encoded,
 * so each reading of it gets a cue: one for a key that is absent changes nothing.
 */
export function cuesFor(event: unknown, archivePrefix: string): Job[] {
  const { key } = eventSchema.parse(event).detail.object;
  const readings = new Set([key, percentDecode(key), percentDecode(key.replaceAll("+", " "))]);
  return [...readings]
    .filter((reading) => reading.startsWith(archivePrefix))
    .map((reading) => reading.slice(archivePrefix.length))
    .filter(isArchiveKey)
    .map((key) => ({ kind: "ingest", key }));
}
