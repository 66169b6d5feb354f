import pMap from "p-map";
import type { Carrel, Holdings } from "../crawls/carrel.ts";
import { revivalNow } from "../crawls/removals.ts";

/** Where upstream files went. It outlasts the object, so that what a curator removed does not come back. */
export interface Receipt {
  files: string[];
  key: string;
  size: number;
}

export function readReceipt({ catalog }: Holdings, file: string): Promise<Receipt | undefined> {
  return catalog.read(`imports/files/${file}.json`);
}

/** The ids of a file's further copies. */
export async function idsBelow({ catalog }: Holdings, file: string): Promise<string[]> {
  return (await catalog.names(`imports/files/${file}/`)).map((name) => `${file}/${name}`);
}

/** Has the object indexed, and records it for each of its files. It can be repeated. */
export async function acknowledge(
  { catalog, queue }: Carrel,
  { files, key, size }: Receipt,
  force?: boolean,
) {
  const revive = force ? await revivalNow(catalog) : undefined;
  await queue.send([{ kind: "ingest", key, whole: true, revive }]);
  await pMap(files, (file) => catalog.write(`imports/files/${file}.json`, { key, size }), { concurrency: 8 });
}
