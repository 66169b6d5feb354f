import { createHash } from "node:crypto";
import type { RangeSource } from "../formats/range-source.ts";

const STEP_BYTES = 4 << 20;

/** Takes a source's SHA-256 from the reads that pass through, and fetches only what they leave out. */
export class HashedSource implements RangeSource {
  readonly name: string;
  readonly size: number;
  readonly #hash = createHash("sha256");
  #hashed = 0;

  constructor(
    private readonly source: RangeSource,
    private readonly onBytes?: (bytes: number) => void,
  ) {
    this.name = source.name;
    this.size = source.size;
  }

  async read(offset: number, length: number): Promise<Buffer> {
    await this.#reach(Math.min(offset, this.size));
    return this.#take(offset, length);
  }

  async digest(): Promise<string> {
    await this.#reach(this.size);
    return `sha256:${this.#hash.digest("hex")}`;
  }

  async #reach(offset: number): Promise<void> {
    while (this.#hashed < offset) await this.#take(this.#hashed, Math.min(STEP_BYTES, offset - this.#hashed));
  }

  async #take(offset: number, length: number): Promise<Buffer> {
    const bytes = await this.source.read(offset, length);
    const fresh = bytes.subarray(this.#hashed - offset);
    if (fresh.length > 0) {
      this.#hash.update(fresh);
      this.#hashed += fresh.length;
      this.onBytes?.(fresh.length);
    }
    return bytes;
  }
}
