import { isUtf8 } from "node:buffer";
import yauzl from "yauzl";
import { asMessage, BadInputError, CodedError, LimitError, messageOf } from "../../base/errors.ts";
import { msg } from "../../base/messages.ts";
import { LIMITS } from "../limits.ts";
import { type RangeSource, sliceSource } from "../range-source.ts";
import type { Entry } from "./member.ts";

const UTF8_NAME = 0x800;
const BLOCK_BYTES = 1 << 20;

/** Serves yauzl's many small reads from large blocks, and remembers a failure of the store, which is not the file's. */
class SourceReader extends yauzl.RandomAccessReader {
  fault?: unknown;
  #start = 0;
  #block: Buffer = Buffer.alloc(0);

  constructor(private readonly source: RangeSource) {
    super();
  }

  override read(
    into: Buffer,
    at: number,
    length: number,
    position: number,
    done: (error: Error | null) => void,
  ) {
    this.#bytesAt(position, length).then(
      (bytes) => done(bytes.copy(into, at) < length ? new CodedError(msg("zip-points-past-end")) : null),
      (fault) => {
        this.fault = fault;
        done(fault);
      },
    );
  }

  async #bytesAt(offset: number, length: number): Promise<Buffer> {
    if (
      offset < this.#start ||
      Math.min(offset + length, this.source.size) > this.#start + this.#block.length
    ) {
      this.#block = await this.source.read(offset, Math.max(length, BLOCK_BYTES));
      this.#start = offset;
    }
    return this.#block.subarray(offset - this.#start, offset - this.#start + length);
  }
}

/** The files in a ZIP's central directory. Throws BadInputError if it has none that can be read. */
export async function readDirectory(zip: RangeSource, limit: number = LIMITS.members): Promise<Entry[]> {
  const reader = new SourceReader(sliceSource(zip, 0, zip.size));
  try {
    // yauzl refuses a whole ZIP over one name like `../x` if it decodes names. Ours never become paths.
    const options = { lazyEntries: true, decodeStrings: false, validateEntrySizes: false };
    const file = await yauzl.fromRandomAccessReaderPromise(reader, zip.size, options);
    if (file.entryCount > limit) {
      throw new LimitError(msg("zip-too-many-entries", { count: file.entryCount, limit }));
    }
    const entries: Entry[] = [];
    for await (const entry of file.eachEntry()) {
      const name = nameOf(entry.fileNameRaw, entry.extraFields);
      if (name.endsWith("/")) continue;
      entries.push({
        name,
        offset: entry.relativeOffsetOfLocalHeader,
        size: entry.compressedSize,
        method: entry.compressionMethod,
        encrypted: entry.isEncrypted(),
        crc: entry.crc32,
      });
    }
    return entries;
  } catch (cause) {
    if (reader.fault || cause instanceof LimitError) throw reader.fault ?? cause;
    const absent = /^(End of central directory|Invalid comment length)/.test(messageOf(cause));
    const reason = absent
      ? msg("zip-directory-absent")
      : msg("zip-directory-damaged", { cause: asMessage(cause) });
    throw new BadInputError(reason, {}, { cause });
  }
}

/** macOS writes UTF-8 names without setting the flag that says so. */
export function nameOf(raw: Buffer, extraFields: yauzl.ExtraField[]): string {
  return yauzl.getFileNameLowLevel(isUtf8(raw) ? UTF8_NAME : 0, raw, extraFields, false);
}
