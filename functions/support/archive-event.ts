import { unescape as percentDecode } from "node:querystring";
import * as z from "zod";
import { isArchiveKey } from "../../shared/model/archive-key.ts";
import type { Job } from "../../shared/model/job.ts";

const eventSchema = z.object({ detail: z.object({ object: z.object({ key: z.string() }) }) });

/**
 * The jobs for one of S3's EventBridge events. AWS does not say whether such an event's key is encoded,
 * so each way to decode it gets a job. A job for a key that does not exist changes nothing.
 */
export function jobsFor(event: unknown, archivePrefix: string): Job[] {
  const { key } = eventSchema.parse(event).detail.object;
  const spellings = new Set([key, percentDecode(key), percentDecode(key.replaceAll("+", " "))]);
  return [...spellings]
    .filter((spelling) => spelling.startsWith(archivePrefix))
    .map((spelling) => spelling.slice(archivePrefix.length))
    .filter(isArchiveKey)
    .map((key) => ({ kind: "ingest", key }));
}
