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

/** Plain JSON, true after `save`. */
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
/** Sizes follow the data, and names are UTF-8. */
const FLAGS = 0x0808;

/** Writes stored members of unknown size, as ZIP64. Unlike yazl, it can stop within one and go on. */
export class ZipWriter {
  #hash!: Hasher;

  /** Only one that is `resumable` can be saved, but its hash is seven times slower. */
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
    const extra = zip64Field([0, 0]);
    const fixed = pack([4, 0x04034b50], ...this.#common(0, FULL, name, extra));
    await this.#emit(fixed, Buffer.from(name), extra);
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
    await this.#emit(pack([4, 0x08074b50], [4, member.crc], [8, member.size], [8, member.size]));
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
      const extra = zip64Field([size, size, offset]);
      const fixed = pack(
        [4, 0x02014b50],
        [2, 0x0300 | VERSION],
        ...this.#common(crc, FULL, name, extra),
        [6, 0],
        [4, 0o100644 * 0x10000],
        [4, FULL],
      );
      await this.#emit(fixed, Buffer.from(name), extra);
    }
    const end = this.state.size;
    const large = end >= FULL || members.length >= 0xffff;
    if (large) {
      const count: Field = [8, members.length];
      const versions: Field[] = [
        [2, VERSION],
        [2, VERSION],
      ];
      await this.#emit(
        pack([4, 0x06064b50], [8, 44], ...versions, [8, 0], count, count, [8, end - start], [8, start]),
        pack([4, 0x07064b50], [4, 0], [8, end], [4, 1]),
      );
    }
    const count: Field = [2, large ? 0xffff : members.length];
    await this.#emit(
      pack([4, 0x06054b50], [4, 0], count, count, [4, end - start], [4, large ? FULL : start], [2, 0]),
    );
  }

  /** The fields that a local header and a directory entry share. */
  #common(crc: number, size: number, name: string, extra: Buffer): Field[] {
    const t = this.time;
    const time = (t.getUTCHours() << 11) | (t.getUTCMinutes() << 5) | (t.getUTCSeconds() >> 1);
    const date = ((t.getUTCFullYear() - 1980) << 9) | ((t.getUTCMonth() + 1) << 5) | t.getUTCDate();
    const halves = (...values: number[]) => values.map((value): Field => [2, value]);
    const sizes = [crc, size, size].map((value): Field => [4, value]);
    return [
      ...halves(VERSION, FLAGS, 0, time, date),
      ...sizes,
      ...halves(Buffer.byteLength(name), extra.length),
    ];
  }

  async #emit(...parts: Buffer[]): Promise<void> {
    for (const part of parts) {
      this.state.size += part.length;
      await this.sink(part);
    }
  }
}

type Field = [bytes: number, value: number];

function pack(...fields: Field[]): Buffer {
  return Buffer.concat(
    fields.map(([bytes, value]) => {
      const field = Buffer.alloc(8);
      field.writeBigUInt64LE(BigInt(value));
      return field.subarray(0, bytes);
    }),
  );
}

function zip64Field(values: number[]): Buffer {
  return pack([2, 1], [2, values.length * 8], ...values.map((value): Field => [8, value]));
}
