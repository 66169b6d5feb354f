import { MORE_DISK } from "../base/errors.ts";
import type { Disks } from "./opensearch/disk.ts";
import type { SearchIndex } from "./search-index.ts";

/** An index whose next generation can be built beside the live one. */
export interface RebuildableIndex extends SearchIndex {
  /** Whatever generation is being built. Its connections close with this index's. */
  readonly next: RebuildableIndex;
  /** Of a server. Whatever adds captures or pages asks them for room first. */
  readonly disks?: Disks;
  /** Of an embedded index. Reads all of its file, and throws if a part is damaged. */
  checkFile?(): Promise<void>;
  /** The name of that generation, if there is one. */
  nextGeneration(): Promise<string | undefined>;
  /** Makes an empty one, unless there is one, and gives its name. It has the live one's `shards` by default. */
  beginGeneration(shards?: number): Promise<string>;
  /** Whether the live generation was made with other columns or mappings than this Carrel's. */
  isOutdated(): Promise<boolean>;
  /** Makes it the live one at a stroke, and deletes all others. */
  switchGeneration(): Promise<void>;
  /** Deletes it, and leaves the live one as it is. */
  cancelGeneration(): Promise<void>;
  /** Why the disks have no room for a second generation, if they have not. */
  obstacleToRebuild(): Promise<string | undefined>;
}

/** What to do about an obstacle to a rebuild. */
export function howToMakeRoom({ disks }: RebuildableIndex): string {
  return disks ? MORE_DISK : "Free some space.";
}

const WRITES: (string | symbol)[] = ["putCaptures", "putPages", "putCrawl", "dropDocuments", "dropCrawl"];

/**
 * The index as jobs use it: each write also goes to the generation that is being built. That one is written first,
 * so that a switch at any moment leaves the write in whichever generation is then live.
 */
export function writingToBoth(index: RebuildableIndex): RebuildableIndex {
  return new Proxy(index, {
    get(_, name) {
      const member = Reflect.get(index, name);
      if (typeof member !== "function") return member;
      if (!WRITES.includes(name)) return member.bind(index);
      return async (...values: unknown[]) => {
        try {
          if (await index.nextGeneration()) await Reflect.get(index.next, name).apply(index.next, values);
        } catch (error) {
          if (await index.nextGeneration()) throw error;
        }
        return member.apply(index, values);
      };
    },
  });
}
