import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { ByteReader } from "./byte-reader.ts";
import { LIMITS } from "./limits.ts";

export interface Line {
  /** Absent for a line past the limit. */
  text?: string;
  /** Of its first byte. */
  offset: number;
}

/** The lines that are not blank, trimmed, whatever ends them. */
export async function* linesOf(
  chunks: AsyncIterable<Buffer>,
  limit: number = LIMITS.lineLength,
): AsyncGenerator<Line> {
  const reader = new ByteReader(chunks);
  const encoding = getBOMEncoding(await reader.peek(3)) ?? "utf-8";
  const decoder = new TextDecoder(encoding, { ignoreBOM: true });
  const bytesIn = (text: string) => Buffer.byteLength(text, encoding === "utf-8" ? "utf8" : "utf16le");
  let line: Line = { text: "", offset: 0 };
  let position = 0;
  const extend = (piece: string) => {
    position += bytesIn(piece);
    line.text =
      line.text === undefined || line.text.length + piece.length > limit ? undefined : line.text + piece;
  };
  for await (const chunk of reader.stream()) {
    const pieces = decoder.decode(chunk, { stream: true }).split(/[\r\n]/);
    const unfinished = pieces.pop() ?? "";
    for (const piece of pieces) {
      extend(piece);
      line.text = line.text?.trim();
      if (line.text !== "") yield line;
      position += bytesIn("\n");
      line = { text: "", offset: position };
    }
    extend(unfinished);
  }
  extend(decoder.decode());
  line.text = line.text?.trim();
  if (line.text !== "") yield line;
}
