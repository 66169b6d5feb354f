import { Readable } from "node:stream";
import pMap from "p-map";
import { BadInputError, LimitError } from "../base/errors.ts";
import { hashOf } from "../base/ids.ts";
import { msg } from "../base/messages.ts";
import { inMiB, LIMITS } from "../formats/limits.ts";
import { type RangeSource, sliceSource } from "../formats/range-source.ts";
import { type Layout, layoutOf } from "../formats/wacz/layout.ts";
import { bareFormatOf } from "../formats/warc/bare.ts";
import { readDirectory } from "../formats/zip/directory.ts";
import { contentOf, type Entry, LOCAL_HEADER, locate, type Member, STORED } from "../formats/zip/member.ts";
import { salvageEntries } from "../formats/zip/salvage.ts";
import { isBareKey } from "../model/archive-key.ts";
import { fileNameOf } from "../model/crawl.ts";
import type { Cursor, Package, Span } from "./cursor.ts";
import { giveHeadStart } from "./head-start.ts";
import { isScoop, readProvenance, readWarcinfo } from "./provenance.ts";
import type { Steps, Work } from "./work.ts";

const READS_AT_ONCE = 8;
/** After this many doubtful indexes in one multi-WACZ, none is trusted, so that it does not start again for each. */
const RESTARTS = 3;

/** Finds each package's members and provenance, and those of the packages inside it. */
export async function* survey(work: Work): Steps {
  const { cursor } = work;
  giveHeadStart(work.carrel, work.crawl);
  for (let span = cursor.pending[0]; span; span = cursor.pending[0]) {
    const zip = await work.zipOf(span);
    try {
      if (span.path.length === 0 && isBareKey(work.crawl.source.key)) {
        await addBare(work, zip, span);
      } else {
        const entries = yield* entriesOf(work, zip, span);
        const { salvage, ...found } = span;
        await addPackage(work, zip, found, layoutOf(entries));
      }
    } catch (error) {
      if (span.path.length === 0) throw error;
      work.warnOf(error, "unreadable-package", span);
    }
    cursor.pending.shift();
    yield cursor.packages.length / (cursor.packages.length + cursor.pending.length);
  }
  if (cursor.warcs.length > 0) return;
  if (cursor.packages.every(({ indexes, pageLists }) => indexes.length + pageLists.length === 0)) {
    const causes = cursor.log.kept.slice(0, 3).map(({ message }) => message);
    throw new BadInputError(
      causes.reduce((first, next) => msg("joined", { first, next }), msg("no-web-archive")),
    );
  }
}

/** A WARC or ARC that is in no package counts as a package with that one member. */
async function addBare(work: Work, file: RangeSource, span: Span): Promise<void> {
  if (!(await bareFormatOf(file))) throw new BadInputError(msg("not-warc"));
  const warc = {
    name: fileNameOf(work.crawl),
    offset: 0,
    start: 0,
    size: file.size,
    method: STORED,
    encrypted: false,
  };
  const byScoop = isScoop(await readWarcinfo(work, file, [warc]));
  work.cursor.warcs.push({ ...warc, package: 0 });
  work.cursor.packages.push({ ...span, indexes: [], pageLists: [], byScoop });
}

async function* entriesOf(work: Work, zip: RangeSource, span: Cursor["pending"][number]) {
  if (!span.salvage) {
    try {
      return await readDirectory(zip);
    } catch (error) {
      if (!(error instanceof BadInputError) || error instanceof LimitError) throw error;
      await refuseOtherFormat(zip);
      const cause = msg("truncated", { cause: error.reason });
      work.warn("truncated", cause, span, undefined, zip.size);
      Object.assign(span, { distrusted: true, salvage: { entries: [], offset: 0, searched: 0 } });
    }
  }
  const walk = span.salvage as NonNullable<typeof span.salvage>;
  for await (const _ of salvageEntries(zip, walk)) yield Math.max(walk.offset, walk.searched) / zip.size;
  return walk.entries;
}

async function refuseOtherFormat(zip: RangeSource): Promise<void> {
  const start = await zip.read(0, 64);
  if (start.subarray(0, 4).equals(LOCAL_HEADER)) return;
  const text = start.toString("latin1");
  const what = [
    [/^$/, msg("is-empty")],
    [/^WARC\//, msg("is-warc")],
    [/^.\x8b/s, msg("is-gzip")],
    [/^\s*</, msg("is-markup")],
    [/^version https:\/\/git-lfs/, msg("is-git-lfs")],
  ] as const;
  const found = what.find(([pattern]) => pattern.test(text))?.[1] ?? msg("is-unknown");
  throw new BadInputError(msg("not-wacz", { found }));
}

async function addPackage(work: Work, zip: RangeSource, span: Span, layout: Layout): Promise<void> {
  const { cursor } = work;
  const find = async (...entries: (Entry | undefined)[]) => {
    const present = entries.filter((entry) => entry !== undefined);
    const tried = await pMap(
      present,
      (entry) => locate(zip, entry).catch((error: unknown) => ({ error, entry })),
      {
        concurrency: READS_AT_ONCE,
      },
    );
    return tried.flatMap((member) => {
      if (!("error" in member)) return [member];
      work.warnOf(member.error, "unreadable-member", span, member.entry.name);
      return [];
    });
  };
  const warcs = await find(...layout.warcs);
  const [manifest] = await find(layout.manifest);
  const [digest] = await find(layout.digest);
  const stated = await readProvenance(work, zip, span, { ...layout, manifest, digest, warcs });
  const found: Package = {
    ...span,
    ...stated,
    indexes: await find(...layout.indexes),
    pageLists: await find(...layout.pageLists),
  };

  const misindexed = cursor.misindexed.find(({ path }) => hashOf(path) === hashOf(span.path));
  if (misindexed || cursor.misindexed.length >= RESTARTS) found.distrusted = true;
  if (misindexed?.fault) {
    const { cause, member, offset } = misindexed.fault;
    work.warn("wrong-index", msg("wrong-index", { cause }), span, member, offset);
  }
  if (warcs.length === 0 && layout.packages.length === 0) work.warn("no-warc", msg("no-warc"), span);
  if (warcs.length > 0) warnOfScans(work, found, layout);
  cursor.warcs.push(...warcs.map((warc) => ({ ...warc, package: cursor.packages.length })));
  cursor.packages.push(found);
  for (const inner of await find(...layout.packages)) {
    await addInner(work, zip, span, inner).catch((error) =>
      work.warnOf(error, "unreadable-package", span, inner.name),
    );
  }
}

function warnOfScans(work: Work, found: Package, layout: Layout): void {
  const deflated = layout.warcs.find(({ method }) => method !== STORED);
  if (deflated) work.warn("deflated-warc", msg("deflated-warc"), found, deflated.name);
  if (found.indexes.length === 0) work.warn("no-index", msg("no-index"), found);
}

async function addInner(work: Work, zip: RangeSource, outer: Span, member: Member): Promise<void> {
  const path = [...outer.path, member.name];
  if (path.length > LIMITS.nesting) throw new LimitError(msg("nested-too-deep", { limit: LIMITS.nesting }));
  if (member.method === STORED) {
    const { size } = sliceSource(zip, member.start, member.size);
    work.cursor.pending.push({ path, workFile: outer.workFile, start: outer.start + member.start, size });
    return;
  }
  // A ZIP is read from its end, which a deflate stream does not allow.
  const workFile = `${work.folder}packages/${hashOf([...path, member.offset])}`;
  await work.carrel.derived.create(
    workFile,
    Readable.from(bounded(contentOf(zip, member)), { objectMode: false }),
  );
  work.cursor.pending.push({ path, workFile, start: 0, size: LIMITS.deflatedPackageBytes });
}

async function* bounded(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > LIMITS.deflatedPackageBytes) {
      throw new LimitError(msg("package-unpacks-too-large", { limit: inMiB(LIMITS.deflatedPackageBytes) }));
    }
    yield chunk;
  }
}
