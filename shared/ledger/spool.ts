import type { Scratch } from "./scratch.ts";

const BATCH_LENGTH = 256 << 10;

/** A list of JSON values that waits on disk. */
export class Spool<Item> {
  readonly #batchBytes: number[] = [];
  #waiting: string[] = [];
  #length = 0;

  constructor(private readonly file: Scratch) {}

  async add(item: Item): Promise<void> {
    const json = JSON.stringify(item);
    this.#waiting.push(json);
    this.#length += json.length;
    if (this.#length < BATCH_LENGTH) return;
    const batch = Buffer.from(`[${this.#waiting}]`);
    this.#waiting = [];
    this.#length = 0;
    this.#batchBytes.push(batch.length);
    await this.file.append(batch);
  }

  async *items(): AsyncGenerator<Item> {
    let offset = 0;
    for (const bytes of this.#batchBytes) {
      yield* JSON.parse((await this.file.read(offset, bytes)).toString());
      offset += bytes;
    }
    yield* JSON.parse(`[${this.#waiting}]`);
  }
}
