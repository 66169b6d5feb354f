import type { Capture } from "../model/documents.ts";
import type { RebuildableIndex } from "../search/generations.ts";
import type { PreparedPage } from "../search/prepare-page.ts";

const BATCH_BYTES = 4 << 20;
/** About what a document takes beside its text. */
const DOCUMENT_BYTES = 600;

/** Gathers documents into batches, and keeps one batch on its way while the next fills. */
export class IndexWriter {
  #captures: Capture[] = [];
  #pages: PreparedPage[] = [];
  #bytes = 0;
  #writing: Promise<void> = Promise.resolve();

  constructor(private readonly index: RebuildableIndex) {}

  async addCapture(capture: Capture): Promise<void> {
    this.#captures.push(capture);
    await this.#grow(capture.url.length);
  }

  async addPage(page: PreparedPage, textLength: number): Promise<void> {
    this.#pages.push(page);
    await this.#grow(textLength);
  }

  async flush(): Promise<void> {
    await this.#send();
    await this.#writing;
  }

  /** Waits out the write under way, so that none lands after its job has ended. */
  async settle(): Promise<void> {
    await Promise.allSettled([this.#writing]);
  }

  async #grow(bytes: number): Promise<void> {
    this.#bytes += bytes + DOCUMENT_BYTES;
    if (this.#bytes >= BATCH_BYTES) await this.#send();
  }

  async #send(): Promise<void> {
    await this.#writing;
    this.#writing = this.#write(this.#captures.splice(0), this.#pages.splice(0));
    // The next send or flush throws it.
    this.#writing.catch(() => {});
    this.#bytes = 0;
  }

  async #write(captures: Capture[], pages: PreparedPage[]): Promise<void> {
    if (captures.length + pages.length > 0) await this.index.disks?.needRoom();
    if (captures.length > 0) await this.index.putCaptures(captures);
    if (pages.length > 0) await this.index.putPages(pages);
  }
}
