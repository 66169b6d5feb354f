import { createInterface } from "node:readline";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import * as z from "zod";
import { BadInputError, messageOf } from "../base/errors.ts";
import { chunksOf, type RangeSource } from "../formats/range-source.ts";

const lineSchema = z.object({ key: z.string().min(1), base64: z.base64() });

export const lineOf = (key: string, bytes: Buffer) =>
  `${JSON.stringify({ key, base64: bytes.toString("base64") })}\n`;

export async function* objectsOf(backup: RangeSource): AsyncIterable<{ key: string; bytes: Buffer }> {
  try {
    // A fault reaches the loop through the last stream.
    const input = pipeline(chunksOf(backup), createGunzip(), () => {});
    for await (const line of createInterface({ input })) {
      const { key, base64 } = lineSchema.parse(JSON.parse(line));
      yield { key, bytes: Buffer.from(base64, "base64") };
    }
  } catch (cause) {
    // A disk or network fault does not mean that the backup is damaged.
    const isZlibError = String((cause as NodeJS.ErrnoException).code).startsWith("Z_");
    if (!(isZlibError || cause instanceof SyntaxError || cause instanceof z.ZodError)) throw cause;
    const reason = `The backup cannot be read: ${messageOf(cause)}`;
    throw new BadInputError(reason, { archive: backup.name }, { cause });
  }
}
