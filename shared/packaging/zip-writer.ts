import { crc32 } from "node:zlib";
import { type Hasher, openHasher } from "../hashing/hasher.ts";

/** Takes the next bytes of the output, and resolves when it is ready for more. */
export type Sink = (bytes: Buffer) => Promise<void>;

export interface Written {
  name: string;
  offset: number;
  size: number;
  crc: number;
  sha256: string;
}

/** Plain JSON, up to date after `save`. */
export interface ZipState {
  /** Of the output so far. */
  size: number;
  members: Written[];
  /** The member being written. Its `sha256` is the hash's inner state. */
  open?: Written;
}

/** In a field of 32 bits, this sends readers to the ZIP64 field. */
const FULL = 0xffffffff;
const VERSION = 45;
const MADE_ON_UNIX = 0x0300;
const FILE_MODE = 0o100644;
/** Sizes follow the data, and names are UTF-8. */
const FLAGS = 0x0808;

/** Writes stored members of unknown size, as ZIP64. Unlike yazl, it can stop within one and go on. */
export class ZipWriter {
  #hash!: Hasher;

  /** Only a `resumable` writer can be saved, but its hash is seven times slower. */
  constructor(
    private readonly sink: Sink,
    readonly state: ZipState,
    private readonly time: Date,
    private readonly resumable = false,
  ) {}

  /** The size of the open member so far. */
  get position(): number {
    return this.state.open?.size ?? 0;
  }

  /** Opens a member, unless an earlier turn did. */
  async begin(name: string): Promise<void> {
    this.#hash = await openHasher({}, this.resumable, this.state.open?.sha256);
    if (this.state.open) return;
    this.state.open = { name, offset: this.state.size, size: 0, crc: 0, sha256: "" };
    // The ZIP64 field says that the sizes after the data take eight bytes each.
    const extra = zip64Field(0, 0);
    await this.#emit(u32(0x04034b50), this.#sharedFields(0, name, extra), Buffer.from(name), extra);
  }

  async write(bytes: Buffer): Promise<void> {
    const open = this.state.open as Written;
    if (bytes.length === 0) return;
    open.crc = crc32(bytes, open.crc);
    open.size += bytes.length;
    this.#hash.update(bytes);
    await this.#emit(bytes);
  }

  async end(): Promise<Written> {
    const member = { ...(this.state.open as Written), sha256: this.#hash.digest() };
    this.state.members.push(member);
    this.state.open = undefined;
    await this.#emit(u32(0x08074b50, member.crc), u64(member.size, member.size));
    return member;
  }

  async add(name: string, text: string): Promise<Written> {
    await this.begin(name);
    await this.write(Buffer.from(text));
    return this.end();
  }

  save(): void {
    const { open } = this.state;
    if (open && this.resumable) open.sha256 = this.#hash.save();
  }

  /** Writes the central directory. */
  async finish(): Promise<void> {
    const { members, size: start } = this.state;
    for (const { name, offset, size, crc } of members) {
      // ReplayWeb.page takes an entry with no extra field to have none in its local header either.
      const extra = zip64Field(size, size, offset);
      await this.#emit(u32(0x02014b50), u16(MADE_ON_UNIX | VERSION), this.#sharedFields(crc, name, extra));
      await this.#emit(u16(0, 0, 0), u32(FILE_MODE * 0x10000, FULL), Buffer.from(name), extra);
    }
    const [end, count] = [this.state.size, members.length];
    const large = end >= FULL || count >= 0xffff;
    if (large) {
      // The ZIP64 end record, and its locator.
      await this.#emit(
        u32(0x06064b50),
        u64(44),
        u16(VERSION, VERSION),
        u64(0, count, count, end - start, start),
      );
      await this.#emit(u32(0x07064b50, 0), u64(end), u32(1));
    }
    const stated = large ? 0xffff : count;
    await this.#emit(u32(0x06054b50, 0), u16(stated, stated), u32(end - start, large ? FULL : start), u16(0));
  }

  /** The fields that a local header and a directory entry share. */
  #sharedFields(crc: number, name: string, extra: Buffer): Buffer {
    const t = this.time;
    const time = (t.getUTCHours() << 11) | (t.getUTCMinutes() << 5) | (t.getUTCSeconds() >> 1);
    const date = ((t.getUTCFullYear() - 1980) << 9) | ((t.getUTCMonth() + 1) << 5) | t.getUTCDate();
    const lengths = u16(Buffer.byteLength(name), extra.length);
    return Buffer.concat([u16(VERSION, FLAGS, 0, time, date), u32(crc, FULL, FULL), lengths]);
  }

  async #emit(...parts: Buffer[]): Promise<void> {
    for (const part of parts) {
      this.state.size += part.length;
      await this.sink(part);
    }
  }
}

const u16 = (...values: number[]) => littleEndian(2, values);
const u32 = (...values: number[]) => littleEndian(4, values);
const u64 = (...values: number[]) => littleEndian(8, values);

function littleEndian(bytesEach: number, values: number[]): Buffer {
  const fields = Buffer.alloc(values.length * 8);
  for (const [i, value] of values.entries()) fields.writeBigUInt64LE(BigInt(value), i * bytesEach);
  return fields.subarray(0, values.length * bytesEach);
}

function zip64Field(...values: number[]): Buffer {
  return Buffer.concat([u16(1, values.length * 8), u64(...values)]);
}
