import { BadInputError, ObjectChangedError } from "../base/errors.ts";
import type { Carrel } from "../crawls/carrel.ts";
import { baseName } from "../formats/wacz/layout.ts";
import { contentOf, STORED } from "../formats/zip/member.ts";
import { type Cursor, freshCursor } from "../ingest/cursor.ts";
import { survey } from "../ingest/survey.ts";
import { Work, warcPath } from "../ingest/work.ts";
import { copyKeys, needsCopy } from "../model/access-copy.ts";
import { type Crawl, fileNameOf } from "../model/crawl.ts";
import type { JobOf, Turn, Verdict } from "../model/job.ts";
import type { WarcInput } from "../packaging/add-warc.ts";
import type { Metadata } from "../packaging/datapackage.ts";
import { freshWriterState, WaczWriter, type WriterState } from "../packaging/wacz-writer.ts";
import { UploadLostError } from "../storage/object-store.ts";
import { beginUpload, ResumableUpload, type UploadState } from "../storage/resumable-upload.ts";
import { SpillLostError } from "../storage/spill.ts";

/** A killed job loses no more work than this. */
const CHECKPOINT_MS = 60_000;

interface CopyCursor {
  /** Of ingest's first phase, which finds the WARCs. */
  survey: Cursor;
  writer: WriterState;
  upload: UploadState;
}

/** Makes the access copy of the crawl at a key, if it needs one and has none. */
export async function copyCrawl(carrel: Carrel, job: JobOf<"copy">, turn: Turn): Promise<Verdict> {
  const crawl = await carrel.catalog.crawlAt(job.key);
  if (!crawl || !needsCopy(crawl)) return "done";
  try {
    const verdict = await makeCopy(carrel, crawl, turn);
    // Some pictures can be read only out of the copy.
    if (verdict === "done" && !crawl.thumbnail && (await carrel.derived.head(copyKeys(crawl).file)))
      await carrel.queue.send([{ kind: "thumbnail", key: job.key }]);
    return verdict;
  } catch (error) {
    if (!(error instanceof ObjectChangedError)) throw error;
    return { kind: "ingest", key: job.key };
  }
}

/** Takes one turn at a copy. It ends with the file, or with the reason why there can be none. */
async function makeCopy(carrel: Carrel, crawl: Crawl, turn: Turn): Promise<Verdict> {
  const { derived } = carrel;
  const keys = copyKeys(crawl);
  const save = (cursor: CopyCursor) => derived.put(`${keys.work}cursor.json`, JSON.stringify(cursor));
  const saved = await derived.get(`${keys.work}cursor.json`);
  let cursor: CopyCursor | undefined = saved && JSON.parse(saved.toString());
  let verdict: Verdict = "done";
  try {
    if (!(await derived.head(keys.file)) && !(await derived.head(keys.refusal))) {
      if (!cursor) {
        const upload = await beginUpload(derived, keys.file);
        cursor = { survey: freshCursor(crawl.source.size), writer: freshWriterState(), upload };
        await save(cursor);
      }
      let checkpoint = Date.now() + CHECKPOINT_MS;
      for await (const flush of copySteps(carrel, crawl, cursor)) {
        if (Date.now() < Math.min(turn.deadline, checkpoint)) continue;
        await flush();
        await save(cursor);
        if (Date.now() >= turn.deadline) return "more";
        checkpoint = Date.now() + CHECKPOINT_MS;
      }
    }
  } catch (error) {
    if (error instanceof SpillLostError || error instanceof UploadLostError) verdict = "more";
    else if (!(error instanceof BadInputError)) throw error;
    else await derived.put(keys.refusal, `No access copy can be made, as ${error.reason}.`);
  }
  if (cursor) await derived.parts.abort(cursor.upload);
  await derived.deleteAll(keys.work);
  return verdict;
}

/** Wherever the job may stop, yields what makes its cursor true. */
async function* copySteps(carrel: Carrel, crawl: Crawl, cursor: CopyCursor) {
  const folder = copyKeys(crawl).work;
  // The crawl's own work folder is cleared by jobs that run between this one's turns.
  const work = Object.assign(new Work(carrel, crawl, cursor.survey), { folder });
  for await (const _ of survey(work)) yield async () => {};

  const { packages, warcs } = cursor.survey;
  const copied = new Set(crawl.receipt?.replay.copied);
  const inputs = warcs
    .filter((warc) => copied.has(warcPath(packages, warc)))
    .map(
      (warc): WarcInput => ({
        name: baseName(warc.name),
        size: warc.size,
        seekable: warc.method === STORED,
        rewrite: true,
        open: async (start) => contentOf(await work.zipOf(work.packageAt(warc.package)), warc, { start }),
      }),
    );
  const scratch = { store: carrel.derived, prefix: folder };
  const upload = await ResumableUpload.open(carrel.derived, cursor.upload, scratch);
  const sink = (bytes: Buffer) => upload.write(bytes);
  const metadata = labelOf(crawl);
  const packing = {
    inputs,
    metadata,
    sink,
    work: scratch,
    resumable: true,
    mend: true,
  };
  const writer = new WaczWriter(packing, cursor.writer);
  const flush = () => writer.save().then(() => upload.save());
  for await (const _ of writer.steps()) yield flush;
  await upload.finish();
}

function labelOf(crawl: Crawl): Metadata {
  const file = fileNameOf(crawl);
  return {
    title: `Access copy of ${file}`,
    description:
      "Made for replay. It is not the preserved original, and no signature of the original covers it.",
    extra: { accessCopy: { file, crawl: crawl.id, revision: crawl.revision } },
  };
}
