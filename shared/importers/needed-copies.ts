import { hashOf } from "../base/ids.ts";
import { msg } from "../base/messages.ts";
import type { Parts } from "../crawls/carrel.ts";
import { holdNeededCopies } from "../ingest/holds.ts";
import { collectionOf } from "../model/archive-key.ts";
import { accessOf, holdersOf } from "../model/visibility.ts";
import type { RunContext } from "./import-item.ts";
import { readReceipt, receiptIdsOf } from "./receipts.ts";

export interface WantedFile {
  /** The lasting id of the upstream file. */
  file: string;
  into: string;
  /** The deduplicated crawl that needs this file, if the file is not being imported in its own right. */
  neededBy?: string;
}

type Copy = Awaited<ReturnType<typeof copiesOf>>[number];

const neededId = (file: string, into: string) => `${file}/${hashOf([into])}`;

/**
 * The id under which a collection imports a file, or nothing if it must not. A file is imported once in its own right,
 * and once more by each collection that needs it, as search and replay look for originals only within a collection.
 */
export async function copyId(
  carrel: Parts<"archive" | "catalog" | "index" | "queue">,
  wanted: WantedFile,
  context: RunContext,
): Promise<string | undefined> {
  const { file, into, neededBy } = wanted;
  const { force, dryRun, note } = context;
  if (!neededBy && (await readReceipt(carrel, file))) return file;
  const copies = await copiesOf(carrel, file);
  // A dry run leaves no receipt, and would list the file under both ids.
  if (dryRun && copies.length === 0) return file;
  const here = copyIn(copies, wanted);
  const removed = (here ? [here] : copies).find(({ crawl }) => crawl?.removed);
  if (removed && (neededBy || !force)) {
    const { key } = removed;
    note(neededBy ? msg("needed-removed", { crawl: neededBy, key }) : msg("removed-here", { key }));
    return undefined;
  }
  if (here) return here.id;
  if (neededBy && !(await mayCopy(carrel, copies, wanted, note))) return undefined;
  const duplicates = copies.flatMap(({ crawl }) => crawl ?? []);
  for (const { source } of dryRun ? [] : await holdNeededCopies(carrel, { collection: into }, duplicates))
    note(msg("held-as-private", { collection: into, key: source.key }));
  return neededBy ? neededId(file, into) : file;
}

/** Whether a file is in a collection now, or is yet to be taken. */
export async function belongsIn(parts: Parts<"catalog">, wanted: WantedFile): Promise<boolean> {
  const copies = await copiesOf(parts, wanted.file);
  const here = copyIn(copies, wanted);
  return copies.length === 0 || (here?.collection === wanted.into && !here.crawl?.removed);
}

/** Ingest gives a new copy the restrictions of the earlier copies, so those must all be in the catalog first. */
async function mayCopy(
  { archive, catalog }: Parts<"archive" | "catalog">,
  copies: Copy[],
  { into, neededBy }: WantedFile,
  note: RunContext["note"],
): Promise<boolean> {
  for (const { key, crawl } of copies) {
    if (crawl && crawl.status !== "missing") continue;
    const isWaiting = !crawl && (await archive.head(key));
    note(msg(isWaiting ? "needed-not-indexed" : "needed-lost", { crawl: String(neededBy), key }));
    return false;
  }
  const first = copies[0]?.crawl;
  if (!first) return true;
  const duplicates = await catalog.crawlsLike(first.fingerprint);
  if (duplicates.some(({ collection, sha256 }) => collection === into && sha256 && sha256 === first.sha256))
    return false;
  const curation = await catalog.curation();
  const closed = duplicates.find(
    ({ id, collection }) =>
      accessOf(curation, collection) === "private" || holdersOf(curation, id).length > 0,
  );
  if (closed) note(msg("held-as-closed", { key: closed.source.key, collection: into }));
  return true;
}

/** A copy that was made for a collection stays its copy, wherever a curator has put it since. */
function copyIn(copies: Copy[], { file, into }: WantedFile): Copy | undefined {
  return (
    copies.find(({ collection }) => collection === into) ??
    copies.find(({ id }) => id === neededId(file, into))
  );
}

async function copiesOf(parts: Parts<"catalog">, file: string) {
  const copies = (await receiptIdsOf(parts, file)).map(async (id) => {
    const receipt = await readReceipt(parts, id);
    if (!receipt) return undefined;
    const crawl = await parts.catalog.crawlFrom(receipt.key);
    const key = crawl?.source.key ?? receipt.key;
    return { id, key, crawl, collection: crawl?.collection ?? collectionOf(key) };
  });
  return (await Promise.all(copies)).filter((copy) => copy !== undefined);
}
