import { createHash } from "node:crypto";
import * as z from "zod";
import { BadInputError, messageOf } from "../base/errors.ts";
import { FORMAT, refuseNewer } from "../catalog/format.ts";
import { chunksOf, type RangeSource } from "../formats/range-source.ts";
import type { ObjectStore } from "../storage/object-store.ts";
import { readJson } from "../storage/read-json.ts";

/** Written last, so that an export which has it is whole. */
export const MANIFEST = "export.json";

const sums = z.record(z.string(), z.string().regex(/^[0-9a-f]{64}$/));

const manifestSchema = z.object({
  format: z.int().min(1).max(FORMAT, `This Carrel reads formats up to ${FORMAT}. Upgrade Carrel`),
  collection: z.string().min(1),
  at: z.iso.datetime(),
  /** The SHA-256 of each file in `archive/` and in `catalog/`, by key. */
  archive: sums,
  catalog: sums,
});

export type Manifest = z.output<typeof manifestSchema>;

/** Folders of the catalog whose objects each describe one archive `key`: links, and what importers took from where. */
export const KEYED_FOLDERS = ["links/", "imports/files/", "imports/origins/"];

export async function sha256Of(source: RangeSource): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of chunksOf(source)) hash.update(chunk);
  return hash.digest("hex");
}

/** Reads an export's manifest, and checks every file against it and for a newer format. */
export async function readExport(folder: ObjectStore): Promise<Manifest> {
  const refuse = (reason: string, member: string) =>
    new BadInputError(reason, { archive: folder.location, member });
  const given = await readJson(folder, MANIFEST).catch((error) => {
    throw refuse(messageOf(error), MANIFEST);
  });
  if (!given)
    throw refuse("This is no export, or one that was not finished: its manifest is absent", MANIFEST);
  const { data: manifest, error } = manifestSchema.safeParse(given);
  if (!manifest) throw refuse(z.prettifyError(error), MANIFEST);
  for (const part of ["catalog", "archive"] as const) {
    for (const [key, sha256] of Object.entries(manifest[part])) {
      const object = await folder.head(`${part}/${key}`);
      if (!object) throw refuse("A file of the export is absent", `${part}/${key}`);
      if ((await sha256Of(folder.open(object))) !== sha256)
        throw refuse("A file has changed since it was exported", object.key);
      if (part === "catalog") refuseNewer(await folder.get(object.key), object.key, folder.location);
    }
  }
  return manifest;
}
