// The entry point of the thread that hashes a file on disk while it is being ingested.
import type { HashTask, Sums } from "../hashing/sums.ts";
import { FolderStore } from "../storage/folder-store.ts";
import { baselineSums } from "./baseline-sums.ts";

export default function hash({ folder, object, fraction }: HashTask): Promise<Sums> {
  const file = { ...new FolderStore(folder).open(object), onDisk: true };
  return baselineSums(file, { deadline: Infinity, onProgress: (read) => fraction.fill(read) });
}
