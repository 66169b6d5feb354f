import * as z from "zod";
import { hashOf } from "../base/ids.ts";

const key = z.string().min(1);
const hex = z.string().regex(/^[0-9a-f]+$/);
/** How many continuations came before this one. */
const hop = z.number().int().nonnegative().optional();
/** A curator has named the file, so it is indexed in spite of any removal with a lower number than this. */
const revive = z.int().min(1).optional();

export const jobSchema = z.discriminatedUnion("kind", [
  /** A cue to make catalog and index agree with the key's present state. `whole`: its writer has finished. */
  z.object({ kind: z.literal("ingest"), key, hop, whole: z.boolean().optional(), revive }),
  /** Passes a crawl whose key is gone to the key that now holds its bytes. */
  z.object({ kind: z.literal("hand-over"), key, hop, crawl: z.string(), to: key, revive }),
  /** Takes a crawl out of the index, if the catalog has no record of it. */
  z.object({ kind: z.literal("forget"), key, hop, crawl: hex }),
  /** Looks again for the originals of a crawl's revisits. */
  z.object({ kind: z.literal("revisits"), key, hop }),
  z.object({ kind: z.literal("thumbnail"), key, hop }),
  /** Makes the access copy of a crawl whose records cannot be read by offset. */
  z.object({ kind: z.literal("copy"), key, hop }),
  /** Reads every record of a crawl for credentials, before its file may be downloaded. */
  z.object({ kind: z.literal("screen"), key, hop }),
  /** Puts in `derived/` the payload of a capture, if that is more than a site can send. */
  z.object({
    kind: z.literal("payload"),
    key,
    hop,
    capture: z.object({ id: hex, key, timestamp: z.string() }),
  }),
  z.object({ kind: z.literal("hash"), key, hop }),
  z.object({
    kind: z.literal("remove"),
    key,
    hop,
    crawl: z.string(),
    by: z.string(),
    reason: z.string().optional(),
  }),
  /** The daily audit, and one that a curator has asked for. Having no key, each kind takes one worker at most. */
  z.object({ kind: z.literal("audit"), hop }),
  z.object({ kind: z.literal("verify"), hop, run: hex }),
  /** Takes what is new from a source in carrel.json. */
  z.object({ kind: z.literal("sync"), hop, source: z.string() }),
  /** Finds a fresh URL for a link, for a function that has no login. It waits for no job of the link's key. */
  z.object({ kind: z.literal("locate"), hop, link: key }),
  /** Has a file that failed read again or, if `afresh`, any file. */
  z.object({ kind: z.literal("retry"), key, hop, afresh: z.boolean().optional() }),
  /** Enters an imported crawl in the catalog. */
  z.object({ kind: z.literal("adopt"), key, hop, crawl: hex }),
  /** Leads the building of the index's next generation, in which `rebuild` puts one crawl. */
  z.object({
    kind: z.literal("reindex"),
    hop,
    generation: hex.optional(),
    shards: z.int().min(1).optional(),
    cancel: z.boolean().optional(),
  }),
  z.object({ kind: z.literal("rebuild"), key, hop, crawl: hex, generation: hex }),
  z.object({ kind: z.literal("backup"), hop }),
  z.object({ kind: z.literal("sweep"), hop, after: z.string().optional() }),
]);

export type Job = z.infer<typeof jobSchema>;
export type JobOf<Kind extends Job["kind"]> = Extract<Job, { kind: Kind }>;

/** Jobs of one group run one at a time, in order. Hashed, as a FIFO group id takes only 128 ASCII characters. */
export function groupOf(job: Job): string {
  return "key" in job ? hashOf([job.key]) : job.kind;
}

/** One turn of a job. */
export interface Turn {
  /** When to save a cursor and queue a continuation, in milliseconds since 1970. One step may run past it. */
  deadline: number;
  /** The queue will give the job up if this turn throws. */
  lastAttempt?: boolean;
}

/** How a turn ends. A job with more to do is queued again as it was, or as the job that it gives. */
export type Verdict = "done" | "more" | Job;

/** How many jobs one consumer runs side by side. */
export const JOBS_AT_ONCE = 2;

export interface JobQueue {
  /** Resolves once the jobs are durable. Equal jobs may be sent again and again, and none is swallowed. */
  send(jobs: readonly Job[]): Promise<void>;
  /** Runs jobs until the signal aborts, then waits for those under way. A job that throws is tried again later. */
  consume(run: (job: Job, lastAttempt: boolean) => Promise<void>, signal: AbortSignal): Promise<void>;
  /** Queues again the jobs that were given up, and says how many. */
  redrive?(): Promise<number>;
  close(): void;
}
