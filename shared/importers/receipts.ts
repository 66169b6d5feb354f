import pMap from "p-map";
import type { Parts } from "../crawls/carrel.ts";
import { revivalNow } from "../crawls/removals.ts";

/** Where upstream files went. It outlasts the object, so that what a curator removed does not come back. */
export interface ImportReceipt {
  files: string[];
  key: string;
  size: number;
}

export function readReceipt({ catalog }: Parts<"catalog">, file: string): Promise<ImportReceipt | undefined> {
  return catalog.read(`imports/files/${file}.json`);
}

/** A file's own id, and the ids of the copies that were made for collections which need it. */
export async function receiptIdsOf({ catalog }: Parts<"catalog">, file: string): Promise<string[]> {
  return [file, ...(await catalog.names(`imports/files/${file}/`)).map((name) => `${file}/${name}`)];
}

/** Queues the object's ingest, and writes a receipt for each upstream file in it. Safe to repeat. */
export async function acknowledge(
  { catalog, queue }: Parts<"catalog" | "queue">,
  { files, key, size }: ImportReceipt,
  force?: boolean,
) {
  const revive = force ? await revivalNow(catalog) : undefined;
  await queue.send([{ kind: "ingest", key, whole: true, revive }]);
  await pMap(files, (file) => catalog.write(`imports/files/${file}.json`, { key, size }), { concurrency: 8 });
}
