import type { HttpFacts } from "./entry.ts";

const SIZE_LINE = /^([0-9a-f]{1,12})[ \t]*(?:;[^\n]*)?\r?\n$/i;
const LINE_LENGTH = 4096;

/** Undoes chunked transfer coding as the bytes pass, and tells whether they were chunked at all. */
export class Dechunker {
  #state: "size" | "data" | "data-end" | "trailer" | "broken" = "size";
  #line = "";
  #remaining = 0;
  #begun = false;

  constructor(private readonly take: (bytes: Buffer) => void) {}

  get outcome(): NonNullable<HttpFacts["chunks"]> {
    if (this.#state === "trailer") return "complete";
    return this.#begun ? "incomplete" : "absent";
  }

  push(bytes: Buffer): void {
    for (let at = 0; at < bytes.length && this.#state !== "trailer" && this.#state !== "broken"; ) {
      if (this.#state === "data") {
        const data = bytes.subarray(at, at + this.#remaining);
        this.take(data);
        at += data.length;
        this.#remaining -= data.length;
        if (this.#remaining === 0) this.#state = "data-end";
        continue;
      }
      const window = bytes.subarray(at, at + LINE_LENGTH);
      const taken = window.indexOf(0x0a) + 1 || window.length;
      this.#line += window.toString("latin1", 0, taken);
      at += taken;
      if (this.#line.length > LINE_LENGTH) this.#state = "broken";
      else if (this.#line.endsWith("\n")) this.#endLine();
    }
  }

  #endLine(): void {
    const line = this.#line;
    this.#line = "";
    if (this.#state === "data-end") {
      this.#state = /^\r?\n$/.test(line) ? "size" : "broken";
      return;
    }
    this.#remaining = Number.parseInt(SIZE_LINE.exec(line)?.[1] ?? "", 16);
    if (Number.isNaN(this.#remaining)) {
      this.#state = "broken";
      return;
    }
    this.#begun = true;
    this.#state = this.#remaining > 0 ? "data" : "trailer";
  }
}
