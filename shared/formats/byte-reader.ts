const NOTHING: Buffer = Buffer.alloc(0);

/** A stream of chunks that knows its position and can look ahead. */
export class ByteReader {
  readonly #chunks?: AsyncIterator<Buffer>;
  #buffered = NOTHING;

  constructor(
    chunks: AsyncIterable<Buffer> | Buffer,
    public position = 0,
  ) {
    if (Buffer.isBuffer(chunks)) this.#buffered = chunks;
    else this.#chunks = chunks[Symbol.asyncIterator]();
  }

  /** The next bytes, without consuming them: at least `length`, unless the stream ends first. */
  async peek(length: number): Promise<Buffer> {
    while (this.#chunks && this.#buffered.length < length) {
      const { done, value } = await this.#chunks.next();
      if (done) break;
      this.#buffered = this.#buffered.length > 0 ? Buffer.concat([this.#buffered, value]) : value;
    }
    return this.#buffered;
  }

  /** Consumes bytes that `peek` has shown. */
  advance(length: number): Buffer {
    const taken = this.#buffered.subarray(0, length);
    this.#buffered = this.#buffered.subarray(taken.length);
    this.position += taken.length;
    return taken;
  }

  /** The next `length` bytes, or fewer at the end. */
  async read(length: number): Promise<Buffer> {
    await this.peek(length);
    return this.advance(length);
  }

  /** Up to `length` bytes, chunk by chunk. Stopping early leaves the rest unread. */
  async *stream(length = Number.POSITIVE_INFINITY): AsyncGenerator<Buffer> {
    const end = this.position + length;
    while (this.position < end && !(await this.atEnd())) yield this.advance(end - this.position);
  }

  async skip(length = Number.POSITIVE_INFINITY): Promise<void> {
    for await (const _ of this.stream(length));
  }

  async atEnd(): Promise<boolean> {
    return (await this.peek(1)).length === 0;
  }

  async startsWith(bytes: Buffer): Promise<boolean> {
    return (await this.peek(bytes.length)).subarray(0, bytes.length).equals(bytes);
  }

  /** Moves to the next place where `needle` starts. False if the stream ends, or `until` is passed, first. */
  async seek(needle: Buffer, until = Number.POSITIVE_INFINITY): Promise<boolean> {
    while (this.position < until) {
      const buffered = await this.peek(needle.length);
      const found = buffered.indexOf(needle);
      const atEnd = buffered.length < needle.length;
      this.advance(found >= 0 ? found : buffered.length - (atEnd ? 0 : needle.length - 1));
      if (found >= 0 || atEnd) return found >= 0;
    }
    return false;
  }
}

/** Gathers a stream into one buffer, or gives `undefined` as soon as it passes `limit`. */
export async function collect(chunks: AsyncIterable<Buffer>, limit: number): Promise<Buffer | undefined> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > limit) return undefined;
    parts.push(chunk);
  }
  return Buffer.concat(parts, size);
}
