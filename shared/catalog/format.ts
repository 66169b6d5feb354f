import { SetupError } from "../base/errors.ts";

/** The version of every object's layout. */
export const FORMAT = 1;

/** An object of the catalog is sound, but a later Carrel wrote it. Nothing may pass over it or replace it. */
export class NewerFormatError extends SetupError {
  override name = "NewerFormatError";
}

/** The format that an object states, which is all that every version agrees on. */
export function formatOf(bytes: Buffer): number | undefined {
  try {
    const { format } = JSON.parse(new TextDecoder().decode(bytes));
    return typeof format === "number" && format >= FORMAT ? format : undefined;
  } catch {
    return undefined;
  }
}

export function refuseNewer(bytes: Buffer | undefined, key: string, location: string): void {
  const format = (bytes && formatOf(bytes)) ?? FORMAT;
  if (format > FORMAT)
    throw new NewerFormatError(
      `${key} in ${location} is from a newer Carrel: it has format ${format}, and this one knows format ${FORMAT}. Upgrade Carrel.`,
    );
}
