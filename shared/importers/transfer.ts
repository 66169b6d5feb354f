import { CodedError, OutOfTime } from "../base/errors.ts";
import { hashOf } from "../base/ids.ts";
import { type Message, msg } from "../base/messages.ts";
import { saveOrigin } from "../catalog/origin.ts";
import type { Parts } from "../crawls/carrel.ts";
import type { JobTurn } from "../crawls/jobs/turn.ts";
import { hashRanges, type Sums, sumOf } from "../hashing/sums.ts";
import type { Turn } from "../model/job.ts";
import { linkKey } from "../model/link-key.ts";
import { saveLink } from "../remote/link.ts";
import { revisionOf } from "../storage/fingerprint.ts";
import { UploadLostError } from "../storage/object-store.ts";
import { readAllJson, readJson } from "../storage/read-json.ts";
import { beginUpload, ResumableUpload, type UploadState } from "../storage/resumable-upload.ts";
import { SpillLostError } from "../storage/spill.ts";
import { MismatchError } from "./checked-bytes.ts";
import { type ImportItem, RepackError } from "./import-item.ts";
import type { Lease } from "./lease.ts";
import { acknowledge, type ImportReceipt } from "./receipts.ts";

/** Saved before each step that leaves a trace, so that a later sync can finish or undo the step. */
interface Cursor {
  /** The id of the import item. Saved cursors have it under this name. */
  parcel: string;
  /** The id of the listed crawl. */
  crawl: string;
  key: string;
  upload?: UploadState;
  state: object;
  /** Set once every byte is sent and checked. From then on the object may be in the archive. */
  receipt?: ImportReceipt;
}

/** Brings a source's items into the archive, one at a time. */
export class Transfer {
  readonly #folder: string;

  constructor(
    private readonly carrel: Parts<"archive" | "catalog" | "derived" | "queue">,
    source: string,
    private readonly lease: Lease,
    private readonly options: { force?: boolean; note(message: Message): void },
  ) {
    this.#folder = `imports/transfers/${source}/`;
  }

  /** Acknowledges an object that appeared just before its sync was killed. */
  async recover(): Promise<void> {
    for (const cursor of await this.#cursors()) {
      const { receipt } = cursor;
      if (!receipt || (await this.carrel.archive.head(receipt.key))?.size !== receipt.size) continue;
      await acknowledge(this.carrel, receipt, this.options.force);
      await this.#abandon(cursor);
    }
  }

  /** Deletes uploads and work files, except those of `unfinished` crawls that the next run can resume. */
  async tidy(unfinished: string[]): Promise<void> {
    for (const cursor of await this.#cursors()) {
      const { sent = 0, waiting = 0 } = cursor.upload ?? {};
      if (sent + waiting === 0 || !unfinished.includes(cursor.crawl)) await this.#abandon(cursor);
    }
  }

  /** Copies or links an item. `wasPresent` means that the archive had the same bytes already. */
  async bring(
    crawl: string,
    item: ImportItem,
    turn: JobTurn,
  ): Promise<{ key: string; wasPresent?: boolean }> {
    await this.lease.keep();
    const { catalog, derived } = this.carrel;
    const { files, collection, name, size, origin } = item;
    const { force } = this.options;
    const id = hashOf([collection, ...files], 12);
    if (item.link) {
      const key = linkKey(collection, id, name);
      const link = await item.link();
      await saveOrigin(catalog, key, size, origin);
      await saveLink(catalog, { ...link, key });
      await acknowledge(this.carrel, { files, key, size }, force);
      return { key };
    }

    let cursor = await readJson<Cursor>(derived, this.#cursorKey(id));
    if (cursor?.upload) {
      try {
        return await this.#send(item, cursor, cursor.upload, turn);
      } catch (error) {
        if (!(error instanceof UploadLostError || error instanceof SpillLostError)) throw error;
      }
    }
    if (cursor) await this.#abandon(cursor);
    const { key, wasPresent } = await this.#placeFor(item, id, turn);
    if (wasPresent) {
      await acknowledge(this.carrel, { files, key, size }, force);
      return { key, wasPresent };
    }
    cursor = { parcel: id, crawl, key, state: {} };
    await this.#save(cursor);
    cursor.upload = await beginUpload(this.carrel.archive, key);
    await this.#save(cursor);
    return this.#send(item, cursor, cursor.upload, turn);
  }

  async #send(item: ImportItem, cursor: Cursor, sent: UploadState, turn: JobTurn) {
    const { archive, catalog, derived } = this.carrel;
    const { key, state } = cursor;
    const work = { store: derived, prefix: this.#workPrefix(cursor) };
    const upload = await ResumableUpload.open(archive, sent, work);
    const sink = (bytes: Buffer) => this.lease.keep().then(() => upload.write(bytes));
    const checkpoint = async () => {
      await upload.save();
      await this.#save(cursor);
    };
    if (!cursor.receipt) {
      try {
        for await (const flush of item.write({ state, sink, work, note: this.options.note }))
          await turn.step(async () => {
            await flush();
            await checkpoint();
          });
      } catch (error) {
        if (error instanceof MismatchError || error instanceof RepackError) await this.#abandon(cursor);
        throw error;
      }
      cursor.receipt = { files: item.files, key, size: upload.size };
      await checkpoint();
    }
    // Ingest starts the moment that the object appears.
    await saveOrigin(catalog, key, cursor.receipt.size, item.origin);
    if (!(await upload.finish())) throw new CodedError(msg("name-taken", { key }));
    await acknowledge(this.carrel, cursor.receipt, this.options.force);
    await this.#abandon(cursor);
    return { key };
  }

  /** Replay finds a crawl's dependencies by file name, so a file whose name is taken goes into a subfolder. */
  async #placeFor({ collection, name, size, sha256 }: ImportItem, id: string, { deadline }: Turn) {
    const { archive, catalog } = this.carrel;
    for (let n = 0; ; n++) {
      const key = `${collection}/${n === 0 ? "" : `${hashOf([id, n], 8)}/`}${name}`;
      const [object, crawl] = await Promise.all([archive.head(key), catalog.crawlAt(key)]);
      // A missing crawl keeps its name, or other bytes would take over its id and its citations.
      if (!object && (!crawl || (sha256 && crawl.fixity?.baseline?.sha256 === sha256)))
        return { key, wasPresent: Boolean(crawl?.removed) && !this.options.force };
      // An item with no SHA-256 has a hash of its file ids in its name, so the same name means the same files.
      if (object && !sha256) return { key, wasPresent: true };
      if (object?.size !== size) continue;
      let found = crawl?.revision === revisionOf(object) ? crawl.sha256 : undefined;
      if (!found) {
        const [sums, whole]: [Sums, { start: number; size: number }] = [{ done: {} }, { start: 0, size }];
        const clock = { deadline: Math.max(deadline, Date.now() + 240_000) };
        await hashRanges(archive.open(object), [whole], sums, clock).catch((error) => {
          // The hash state is not saved, so another turn would get no further.
          throw error instanceof OutOfTime ? new CodedError(msg("in-the-way", { key })) : error;
        });
        found = sumOf(sums, whole);
      }
      if (found === sha256) return { key, wasPresent: true };
    }
  }

  async #abandon(cursor: Cursor): Promise<void> {
    const { archive, derived } = this.carrel;
    await this.lease.keep();
    await (cursor.upload ? archive.parts.abort(cursor.upload) : archive.parts.abortAll(cursor.key));
    await derived.deleteAll(this.#workPrefix(cursor));
    await derived.deleteAll(this.#cursorKey(cursor.parcel));
  }

  #cursors(): Promise<Cursor[]> {
    return readAllJson(this.carrel.derived, `${this.#folder}cursors/`, /\/[0-9a-f]+\.json$/);
  }

  #cursorKey(item: string): string {
    return `${this.#folder}cursors/${item}.json`;
  }

  #workPrefix({ parcel }: Cursor): string {
    return `${this.#folder}work/${parcel}/`;
  }

  async #save(cursor: Cursor): Promise<void> {
    await this.lease.keep();
    await this.carrel.derived.put(this.#cursorKey(cursor.parcel), JSON.stringify(cursor));
  }
}
