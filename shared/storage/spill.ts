import pMap from "p-map";
import type { ObjectStore } from "./object-store.ts";

export const BUCKETS = 4096;
const TABLE_BYTES = (BUCKETS + 1) * 4;
const READS_AT_ONCE = 8;

/** What a cursor must keep of a spill. */
export interface SpillState {
  runs: number;
}

/**
 * Sorts more items than memory holds into buckets, through the object store. A run is one object: a table of
 * offsets, then JSON lines bucket by bucket. So any span of buckets comes back with one range read a run.
 */
export class Spill<Item> {
  #held = new Map<number, string[]>();
  #heldLength = 0;

  constructor(
    private readonly store: ObjectStore,
    private readonly prefix: string,
    private readonly state: SpillState,
    /** Roughly how much is in memory at once, when writing and when reading. */
    private readonly budget = 16 << 20,
  ) {}

  async add(bucket: number, item: Item): Promise<void> {
    const line = `${JSON.stringify(item)}\n`;
    const lines = this.#held.get(bucket) ?? [];
    this.#held.set(bucket, lines);
    lines.push(line);
    this.#heldLength += line.length;
    if (this.#heldLength >= this.budget) await this.flush();
  }

  async flush(): Promise<void> {
    if (this.#held.size === 0) return;
    const table = Buffer.alloc(TABLE_BYTES);
    const parts = [table];
    let end = TABLE_BYTES;
    table.writeUInt32LE(end);
    for (let bucket = 0; bucket < BUCKETS; bucket++) {
      const lines = this.#held.get(bucket);
      const bytes = lines && Buffer.from(lines.join(""));
      if (bytes) parts.push(bytes);
      end += bytes?.length ?? 0;
      table.writeUInt32LE(end, (bucket + 1) * 4);
    }
    this.#held = new Map();
    this.#heldLength = 0;
    await this.store.put(`${this.prefix}${this.state.runs}`, Buffer.concat(parts));
    this.state.runs++;
  }

  /** The buckets from `first` on that hold anything, each with its items in the order they were added. */
  async *buckets(first = 0): AsyncGenerator<{ bucket: number; items: Item[] }> {
    const numbers = Array.from({ length: this.state.runs }, (_, run) => run);
    const runs = await pMap(numbers, (run) => this.#open(run), { concurrency: READS_AT_ONCE });
    const sizeOf = (from: number, to: number) => runs.reduce((sum, { at }) => sum + at(to) - at(from), 0);
    for (let from = first, to = from + 1; from < BUCKETS; from = to++) {
      while (to < BUCKETS && sizeOf(from, to + 1) <= this.budget) to++;
      const spans = await pMap(
        runs.filter(({ at }) => at(to) > at(from)),
        async ({ source, at }) => ({ at, bytes: await source.read(at(from), at(to) - at(from)) }),
        { concurrency: READS_AT_ONCE },
      );
      for (let bucket = from; bucket < to; bucket++) {
        const items = spans.flatMap(({ at, bytes }) =>
          parseLines<Item>(bytes.subarray(at(bucket) - at(from), at(bucket + 1) - at(from))),
        );
        if (items.length > 0) yield { bucket, items };
      }
    }
  }

  async #open(run: number) {
    const object = await this.store.head(`${this.prefix}${run}`);
    if (!object) throw new SpillLostError(`${this.prefix}${run} has vanished from ${this.store.location}`);
    const source = this.store.open(object);
    const table = await source.read(0, TABLE_BYTES);
    return { source, at: (bucket: number) => table.readUInt32LE(bucket * 4) };
  }
}

/** Work files were deleted under a running job, which must start again. */
export class SpillLostError extends Error {}

function parseLines<Item>(bytes: Buffer): Item[] {
  const lines = bytes.length > 0 ? bytes.toString().split("\n").slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}
