import { CodedError } from "../base/errors.ts";
import { hashOf } from "../base/ids.ts";
import { type Message, msg } from "../base/messages.ts";
import { saveOrigin } from "../catalog/origin.ts";
import type { Carrel } from "../crawls/carrel.ts";
import type { JobTurn } from "../crawls/jobs/turn.ts";
import { hashSpans, OutOfTime, type Sums, sumOf } from "../hashing/sums.ts";
import type { Turn } from "../model/job.ts";
import { linkKey } from "../model/link-key.ts";
import { saveLink } from "../remote/link.ts";
import { revisionOf } from "../storage/fingerprint.ts";
import { UploadLostError } from "../storage/object-store.ts";
import { readJson } from "../storage/read-json.ts";
import { beginUpload, ResumableUpload, type UploadState } from "../storage/resumable-upload.ts";
import { SpillLostError } from "../storage/spill.ts";
import { MismatchError } from "./checked-bytes.ts";
import type { Lease } from "./lease.ts";
import { type Parcel, RepackError } from "./offer.ts";
import { acknowledge, type Receipt } from "./receipts.ts";

/** Saved before each step that leaves a trace, so that whoever comes next can finish or undo it. */
interface Cursor {
  parcel: string;
  /** The id under which its crawl was offered. */
  crawl: string;
  key: string;
  upload?: UploadState;
  state: object;
  /** All was sent and checked, so the object may have appeared. */
  receipt?: Receipt;
}

/** Brings a source's parcels into the archive, one at a time. */
export class Transfer {
  readonly #folder: string;

  constructor(
    private readonly carrel: Carrel,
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

  /** Leaves no upload and no work file, except what the next run can go on with for the crawls named. */
  async tidy(unfinished: string[]): Promise<void> {
    for (const cursor of await this.#cursors()) {
      const { sent = 0, waiting = 0 } = cursor.upload ?? {};
      if (sent + waiting === 0 || !unfinished.includes(cursor.crawl)) await this.#abandon(cursor);
    }
  }

  /** Gives the key. `held`: the archive had these very bytes already. */
  async bring(crawl: string, parcel: Parcel, turn: JobTurn): Promise<{ key: string; held?: boolean }> {
    await this.lease.keep();
    const { catalog, derived } = this.carrel;
    const { files, collection, name, size, origin } = parcel;
    const { force } = this.options;
    const id = hashOf([collection, ...files], 12);
    if (parcel.link) {
      const key = linkKey(collection, id, name);
      const link = await parcel.link();
      await saveOrigin(catalog, key, size, origin);
      await saveLink(catalog, { ...link, key });
      await acknowledge(this.carrel, { files, key, size }, force);
      return { key };
    }

    let cursor = await readJson<Cursor>(derived, this.#cursorKey(id));
    if (cursor?.upload) {
      try {
        return await this.#send(parcel, cursor, cursor.upload, turn);
      } catch (error) {
        if (!(error instanceof UploadLostError || error instanceof SpillLostError)) throw error;
      }
    }
    if (cursor) await this.#abandon(cursor);
    const { key, held } = await this.#placeFor(parcel, id, turn);
    if (held) {
      await acknowledge(this.carrel, { files, key, size }, force);
      return { key, held };
    }
    cursor = { parcel: id, crawl, key, state: {} };
    await this.#save(cursor);
    cursor.upload = await beginUpload(this.carrel.archive, key);
    await this.#save(cursor);
    return this.#send(parcel, cursor, cursor.upload, turn);
  }

  async #send(parcel: Parcel, cursor: Cursor, sent: UploadState, turn: JobTurn) {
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
        for await (const flush of parcel.write({ state, sink, work, note: this.options.note }))
          await turn.step(async () => {
            await flush();
            await checkpoint();
          });
      } catch (error) {
        if (error instanceof MismatchError || error instanceof RepackError) await this.#abandon(cursor);
        throw error;
      }
      cursor.receipt = { files: parcel.files, key, size: upload.size };
      await checkpoint();
    }
    // Ingest starts the moment that the object appears.
    await saveOrigin(catalog, key, cursor.receipt.size, parcel.origin);
    if (!(await upload.finish())) throw new CodedError(msg("name-taken", { key }));
    await acknowledge(this.carrel, cursor.receipt, this.options.force);
    await this.#abandon(cursor);
    return { key };
  }

  /** Replay finds a crawl's dependencies by file name, so one whose name is taken gets a folder of its own. */
  async #placeFor({ collection, name, size, sha256 }: Parcel, id: string, { deadline }: Turn) {
    const { archive, catalog } = this.carrel;
    for (let n = 0; ; n++) {
      const key = `${collection}/${n === 0 ? "" : `${hashOf([id, n], 8)}/`}${name}`;
      const [object, crawl] = await Promise.all([archive.head(key), catalog.crawlAt(key)]);
      // A missing crawl keeps its name, or other bytes would take over its id and its citations.
      if (!object && (!crawl || (sha256 && crawl.fixity?.baseline?.sha256 === sha256)))
        return { key, held: Boolean(crawl?.removed) && !this.options.force };
      // A name that is made here stands for the files in it.
      if (object && !sha256) return { key, held: true };
      if (object?.size !== size) continue;
      let found = crawl?.revision === revisionOf(object) ? crawl.sha256 : undefined;
      if (!found) {
        const [sums, whole]: [Sums, { start: number; size: number }] = [{ done: {} }, { start: 0, size }];
        const clock = { deadline: Math.max(deadline, Date.now() + 240_000) };
        await hashSpans(archive.open(object), [whole], sums, clock).catch((error) => {
          // No cursor has these sums, so another turn would get no further.
          throw error instanceof OutOfTime ? new CodedError(msg("in-the-way", { key })) : error;
        });
        found = sumOf(sums, whole);
      }
      if (found === sha256) return { key, held: true };
    }
  }

  async #abandon(cursor: Cursor): Promise<void> {
    const { archive, derived } = this.carrel;
    await this.lease.keep();
    await (cursor.upload ? archive.parts.abort(cursor.upload) : archive.parts.abortAll(cursor.key));
    await derived.deleteAll(this.#workPrefix(cursor));
    await derived.deleteAll(this.#cursorKey(cursor.parcel));
  }

  async #cursors(): Promise<Cursor[]> {
    const { derived } = this.carrel;
    const found: (Cursor | undefined)[] = [];
    for await (const { key } of derived.list(`${this.#folder}cursors/`))
      if (/\/[0-9a-f]+\.json$/.test(key)) found.push(await readJson<Cursor>(derived, key));
    return found.filter((cursor) => cursor !== undefined);
  }

  #cursorKey(parcel: string): string {
    return `${this.#folder}cursors/${parcel}.json`;
  }

  #workPrefix({ parcel }: Cursor): string {
    return `${this.#folder}work/${parcel}/`;
  }

  async #save(cursor: Cursor): Promise<void> {
    await this.lease.keep();
    await this.carrel.derived.put(this.#cursorKey(cursor.parcel), JSON.stringify(cursor));
  }
}
