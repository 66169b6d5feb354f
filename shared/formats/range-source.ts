/** Bytes that can be read at any offset. All that the format readers know of a file. */
export interface RangeSource {
  /** For messages. */
  readonly name: string;
  readonly size: number;
  /** Gives fewer than `length` bytes only at the end of the source. The caller owns the buffer. */
  read(offset: number, length: number): Promise<Buffer>;
}

export function bufferSource(name: string, bytes: Buffer): RangeSource {
  return {
    name,
    size: bytes.length,
    read: async (offset, length) => bytes.subarray(offset, offset + length),
  };
}

export function sliceSource(source: RangeSource, start: number, size: number): RangeSource {
  const available = Math.max(0, Math.min(size, source.size - start));
  return {
    name: source.name,
    size: available,
    read: async (offset, length) =>
      offset >= available
        ? Buffer.alloc(0)
        : source.read(start + offset, Math.min(length, available - offset)),
  };
}

/** Serves reads from the last block fetched, for callers that take many small steps forward. */
export function readAhead(source: RangeSource, blockSize: number): RangeSource {
  let block: { start: number; bytes: Buffer } = { start: 0, bytes: Buffer.alloc(0) };
  return {
    name: source.name,
    size: source.size,
    async read(offset, length) {
      let held = block;
      if (offset < held.start || Math.min(offset + length, source.size) > held.start + held.bytes.length) {
        held = { start: offset, bytes: await source.read(offset, Math.max(length, blockSize)) };
        block = held;
      }
      return held.bytes.subarray(offset - held.start, offset - held.start + length);
    },
  };
}

/** The source from `start` to its end. The next chunk is on its way while the caller works on this one. */
export async function* chunksOf(source: RangeSource, start = 0, chunkSize = 4 << 20): AsyncGenerator<Buffer> {
  const fetch = (offset: number) => {
    if (offset >= source.size) return undefined;
    const chunk = source.read(offset, chunkSize);
    // The caller may stop before it awaits this one.
    chunk.catch(() => {});
    return chunk;
  };
  for (let offset = start, next = fetch(offset); next; ) {
    const chunk = await next;
    offset += chunkSize;
    next = fetch(offset);
    yield chunk;
  }
}
