import { msg } from "../base/messages.ts";
import type { Parts } from "../crawls/carrel.ts";
import { type JobKind, ofKey } from "../crawls/jobs/kind.ts";
import type { JobTurn } from "../crawls/jobs/turn.ts";
import { baseName } from "../formats/wacz/layout.ts";
import { memberPath } from "../formats/wacz/walk.ts";
import { contentOf, STORED } from "../formats/zip/member.ts";
import { findWarcs, freshSearch, type WarcSearch, zipsOf } from "../ingest/find-warcs.ts";
import { copyKeys, needsCopy } from "../model/access-copy.ts";
import { type Crawl, fileNameOf } from "../model/crawl.ts";
import type { WarcInput } from "../packaging/add-warc.ts";
import type { Metadata } from "../packaging/datapackage.ts";
import { freshWriterState, WaczWriter, type WriterState } from "../packaging/wacz-writer.ts";
import type { ResumableUpload } from "../storage/resumable-upload.ts";
import { makeCopy } from "./make-copy.ts";
import { deleteStaleCopies } from "./stale-copies.ts";

interface CopyCursor {
  search: WarcSearch;
  writer: WriterState;
}

declare module "../model/job.ts" {
  interface JobKinds {
    copy: { key: string };
  }
}

/** Makes the access copy of a crawl whose records cannot be read by offset. */
export const copyJob: JobKind<"copy"> = {
  kind: "copy",
  schema: ofKey({}),
  async isDue(crawl, { hasDerived }) {
    const { file, refusal } = copyKeys(crawl);
    return needsCopy(crawl) && !(await hasDerived(file)) && !(await hasDerived(refusal));
  },
  atSweep: deleteStaleCopies,
  async steps(carrel, { key }, turn) {
    const { catalog, derived, queue } = carrel;
    const crawl = await catalog.crawlAt(key);
    if (!crawl || !needsCopy(crawl)) return "done";
    await makeCopy(derived, turn, {
      keys: copyKeys(crawl),
      fresh: { search: freshSearch(crawl), writer: freshWriterState() },
      write: (upload, cursor) => pack(carrel, crawl, cursor, upload, turn),
      refusal: ({ reason }) => msg("no-access-copy", { cause: reason }),
    });
    // Some pictures can be read only out of the copy.
    if (!crawl.thumbnail && (await derived.head(copyKeys(crawl).file)))
      await queue.send([{ kind: "thumbnail", key }]);
    return "done";
  },
};

async function pack(
  carrel: Parts<"archive" | "derived">,
  crawl: Crawl,
  cursor: CopyCursor,
  upload: ResumableUpload,
  turn: JobTurn,
) {
  const folder = copyKeys(crawl).work;
  const zips = zipsOf(carrel, crawl, folder);
  for await (const _ of findWarcs(zips, cursor.search)) await turn.step();

  const copied = new Set(crawl.receipt?.replay.copied);
  const inputs = cursor.search.warcs
    .filter((warc) => copied.has(memberPath(warc.place, warc.name) as string))
    .map(
      (warc): WarcInput => ({
        name: baseName(warc.name),
        size: warc.size,
        seekable: warc.method === STORED,
        rewrite: true,
        open: async (start) => contentOf(await zips.open(warc.place), warc, { start }),
      }),
    );
  const work = { store: carrel.derived, prefix: folder };
  const sink = (bytes: Buffer) => upload.write(bytes);
  const packing = { inputs, metadata: labelOf(crawl), sink, work, resumable: true, mend: true };
  const writer = new WaczWriter(packing, cursor.writer);
  const flush = () => writer.save().then(() => upload.save());
  for await (const _ of writer.steps()) await turn.step(flush);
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
