import { type FileHandle, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { randomId } from "../base/ids.ts";
import type { RangeSource } from "../formats/range-source.ts";

/** A temporary file. It loses its name at once, so nothing is left behind however the process ends. */
export class Scratch implements RangeSource {
  readonly name = "a temporary file";
  size = 0;

  private constructor(private readonly file: FileHandle) {}

  static async open(): Promise<Scratch> {
    const path = join(tmpdir(), `carrel-${randomId()}`);
    const file = await open(path, "wx+", 0o600);
    await rm(path);
    return new Scratch(file);
  }

  async append(bytes: Buffer): Promise<void> {
    await this.file.appendFile(bytes);
    this.size += bytes.length;
  }

  async read(offset: number, length: number): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, this.size - offset)));
    const { bytesRead } = await this.file.read(bytes, 0, bytes.length, offset);
    return bytes.subarray(0, bytesRead);
  }

  close(): Promise<void> {
    return this.file.close();
  }
}
