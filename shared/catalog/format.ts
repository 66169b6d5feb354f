import { SetupError } from "../base/errors.ts";

/** The layout of the objects that this Carrel writes, in catalogs, backups and exports. migrate.ts reads earlier ones. */
export const FORMAT = 2;

/** An object of the catalog is sound, but a later Carrel wrote it. Nothing may pass over it or replace it. */
export class NewerFormatError extends SetupError {
  override name = "NewerFormatError";
}

/** The format that an object states, which is all that every version agrees on. */
export function formatOf(bytes: Buffer): number | undefined {
  try {
    const { format } = JSON.parse(new TextDecoder().decode(bytes));
    return Number.isInteger(format) && format >= 1 ? format : undefined;
  } catch {
    return undefined;
  }
}

export function isKnownFormat(format = 0): boolean {
  return Number.isInteger(format) && format >= 1 && format <= FORMAT;
}

export function refuseNewer(bytes: Buffer | undefined, key: string, location: string): void {
  const format = (bytes && formatOf(bytes)) ?? FORMAT;
  if (format > FORMAT)
    throw new NewerFormatError(
      `${key} in ${location} is from a newer Carrel: it has format ${format}, and this one knows format ${FORMAT}. Upgrade Carrel.`,
    );
}
