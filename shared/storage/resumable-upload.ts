import { type ArchiveStore, type ObjectStore, type Upload, UploadLostError } from "./object-store.ts";

/** S3 takes 10,000 parts of 5 MiB and more. The part size doubles every 1,000 parts, so that any object fits. */
const FIRST_PART_BYTES = 8 << 20;

/** What a cursor must keep of an upload. `save` brings it up to date. */
export interface UploadState extends Upload {
  /** Of the parts sent so far. */
  tags: string[];
  sent: number;
  /** How many bytes wait in a work file, being too few for a part. */
  waiting: number;
}

export async function beginUpload(store: ArchiveStore, key: string): Promise<UploadState> {
  return { ...(await store.parts.begin(key)), tags: [], sent: 0, waiting: 0 };
}

/** Writes one object over many turns of a job, which lib-storage cannot. The object appears only at `finish`. */
export class ResumableUpload {
  /** Filled again for each part, as a new buffer each time would leave memory to the garbage collector. */
  #part = Buffer.alloc(0);
  #bufferedBytes = 0;

  private constructor(
    private readonly store: ArchiveStore,
    private readonly state: UploadState,
    private readonly work: { store: ObjectStore; prefix: string },
  ) {}

  /** Goes on from the last `save` that `state` knows of. Whatever was sent after that is replaced. */
  static async open(store: ArchiveStore, state: UploadState, work: { store: ObjectStore; prefix: string }) {
    const upload = new ResumableUpload(store, state, work);
    const waiting = state.waiting > 0 ? await work.store.get(upload.#waitingKey()) : Buffer.alloc(0);
    if (waiting?.length !== state.waiting) throw new UploadLostError(state.key);
    await upload.write(waiting);
    return upload;
  }

  /** How much has been written. */
  get size(): number {
    return this.state.sent + this.#bufferedBytes;
  }

  async write(bytes: Buffer): Promise<void> {
    for (let done = 0; done < bytes.length; ) {
      if (this.#part.length !== this.#partBytes()) this.#part = Buffer.allocUnsafeSlow(this.#partBytes());
      const copied = bytes.copy(this.#part, this.#bufferedBytes, done);
      done += copied;
      this.#bufferedBytes += copied;
      if (this.#bufferedBytes === this.#part.length) await this.#send();
    }
  }

  async save(): Promise<void> {
    this.state.waiting = this.#bufferedBytes;
    if (this.#bufferedBytes > 0) await this.work.store.put(this.#waitingKey(), this.#buffered());
  }

  /** False, with nothing changed, if the key is taken. */
  async finish(): Promise<boolean> {
    if (this.#bufferedBytes > 0 || this.state.tags.length === 0) await this.#send();
    return this.store.parts.complete(this.state, this.state.tags, this.state.sent);
  }

  async #send(): Promise<void> {
    const { state } = this;
    const part = { number: state.tags.length + 1, offset: state.sent, bytes: this.#buffered() };
    state.tags.push(await this.store.parts.put(state, part));
    state.sent += this.#bufferedBytes;
    this.#bufferedBytes = 0;
  }

  #buffered(): Buffer {
    return this.#part.subarray(0, this.#bufferedBytes);
  }

  #partBytes(): number {
    return FIRST_PART_BYTES * 2 ** Math.floor(this.state.tags.length / 1000);
  }

  /** Has the offset and size, so a turn that dies early overwrites nothing that the saved cursor needs. */
  #waitingKey(): string {
    return `${this.work.prefix}${this.state.sent}-${this.state.waiting}`;
  }
}
