import { createInterface } from "node:readline";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import pMap from "p-map";
import { z } from "zod";
import { EVERYTHING } from "../access/scope.ts";
import type { Carrel } from "../carrel.ts";
import { setUpIndex } from "../catalog/installation.ts";
import { BadInputError, messageOf, SetupError } from "../errors.ts";
import { chunksOf, type RangeSource } from "../formats/range-source.ts";

const INSTALLATION = "installation.json";
const lineSchema = z.object({ key: z.string().min(1), base64: z.base64() });

/** Puts back those of a backup's objects that the catalog lacks, and says how many. The sweep does the rest. */
export async function restoreCatalog(carrel: Carrel, backup: RangeSource): Promise<number> {
  const { catalog, index, queue } = carrel;
  // All of it is read first, so that a damaged backup changes nothing.
  let theirs: string | undefined;
  for await (const { key, bytes } of objectsOf(backup))
    if (key === INSTALLATION) theirs = JSON.parse(bytes.toString()).id;
  if (!theirs) throw new BadInputError(`The backup has no ${INSTALLATION}`, { archive: backup.name });
  const ours = await catalog.installation();
  if (
    ours &&
    ours !== theirs &&
    (await catalog.crawlIds()).length + (await catalog.names("actions/")).length > 0
  ) {
    throw new SetupError(
      `The backup is of installation ${theirs}, but the catalog at ${catalog.store.location} is of ${ours}, and is ` +
        "in use. Move that catalog aside, and restore again.",
    );
  }

  let restored = 0;
  // Rules come before the crawls that they guard.
  for (const rules of [true, false]) {
    const restore = async ({ key, bytes }: { key: string; bytes: Buffer }) => {
      if (key === INSTALLATION || key.startsWith("actions/") !== rules) return;
      if (await catalog.store.create(key, Readable.from([bytes]))) restored++;
    };
    await pMap(objectsOf(backup), restore, { concurrency: 16 });
  }
  // The index may know of crawls, and of changes, that the backup does not.
  for await (const { id, updated } of index.eachCrawl(EVERYTHING)) {
    if ((await catalog.crawl(id))?.updated === updated) continue;
    await index.dropDocuments(id);
    await index.dropCrawl(id);
  }
  // Last, as nothing is served from an index until its catalog has this.
  if (!ours) await catalog.setInstallation((await index.claim())?.id ?? theirs);
  await setUpIndex(carrel);
  await queue.send([{ kind: "sweep" }]);
  return restored;
}

async function* objectsOf(backup: RangeSource): AsyncIterable<{ key: string; bytes: Buffer }> {
  try {
    // A fault reaches the loop through the last stream.
    const input = pipeline(chunksOf(backup), createGunzip(), () => {});
    for await (const line of createInterface({ input })) {
      const { key, base64 } = lineSchema.parse(JSON.parse(line));
      yield { key, bytes: Buffer.from(base64, "base64") };
    }
  } catch (cause) {
    throw new BadInputError(
      `The backup cannot be read: ${messageOf(cause)}`,
      { archive: backup.name },
      { cause },
    );
  }
}
