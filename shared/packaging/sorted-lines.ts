import pMap from "p-map";
import { linesOf } from "../formats/lines.ts";
import { chunksOf } from "../formats/range-source.ts";
import type { ObjectStore } from "../storage/object-store.ts";
import { SpillLostError } from "../storage/spill.ts";

const RUN_LENGTH = 16 << 20;
const READ_BYTES = 128 << 10;

/** Plain JSON, true after `flush`. */
export interface SortState {
  count: number;
  /** For each sorted run in the store, how far it has been merged. */
  runs: number[];
}

/** A merge sort through the object store, for more lines than memory holds. */
export class SortedLines {
  #held: string[] = [];
  #heldLength = 0;

  constructor(
    private readonly store: ObjectStore,
    private readonly prefix: string,
    private readonly state: SortState,
  ) {}

  async add(line: string): Promise<void> {
    this.state.count++;
    this.#held.push(line);
    this.#heldLength += line.length;
    if (this.#heldLength >= RUN_LENGTH) await this.flush();
  }

  async flush(): Promise<void> {
    if (this.#held.length === 0) return;
    await this.store.put(`${this.prefix}${this.state.runs.length}`, this.#held.sort().join("\n"));
    this.state.runs.push(0);
    this.#held = [];
    this.#heldLength = 0;
  }

  /** The lines that no earlier turn took, in order, `size` at a time. */
  async *batches(size: number): AsyncGenerator<string[]> {
    await this.flush();
    const { runs } = this.state;
    const readers = await pMap(runs, (start, run) => this.#read(run, start), { concurrency: 8 });
    // Each run's next line, the least last.
    const heads: { text: string; run: number }[] = [];
    const advance = async (run: number) => {
      const text = await readers[run]?.();
      if (text === undefined) return;
      let [low, high] = [0, heads.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if ((heads[middle]?.text ?? "") > text) low = middle + 1;
        else high = middle;
      }
      heads.splice(low, 0, { text, run });
    };
    for (const run of runs.keys()) await advance(run);
    const batch: string[] = [];
    for (let head = heads.pop(); head; head = heads.pop()) {
      batch.push(head.text);
      await advance(head.run);
      if (batch.length === size || heads.length === 0) yield batch.splice(0);
    }
  }

  /** Gives a function that reads the next line, and notes that all before it have been taken. */
  async #read(run: number, start: number): Promise<() => Promise<string | undefined>> {
    const object = await this.store.head(`${this.prefix}${run}`);
    if (!object) throw new SpillLostError(`${this.prefix}${run} has vanished from ${this.store.location}`);
    const lines = linesOf(chunksOf(this.store.open(object), start, READ_BYTES));
    return async () => {
      const { done, value } = await lines.next();
      this.state.runs[run] = done ? object.size : start + value.offset;
      return value?.text;
    };
  }
}
