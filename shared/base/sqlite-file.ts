import { dirname } from "node:path";
import { messageOf, SetupError } from "./errors.ts";

/** A file that was cut to nothing, or has lost its write-ahead log, reads as a database with no tables. */
const DAMAGE = /^SQLITE_(CORRUPT|NOTADB)|^SQLITE_ERROR no such table/;

/** SQLite's own errors name no file. Each of Carrel's databases has a folder to itself, and can be made again. */
export function namingDamage<Result>(path: string, work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    if (!DAMAGE.test(`${(cause as NodeJS.ErrnoException).code} ${messageOf(cause)}`)) throw cause;
    throw damaged(path, cause);
  }
}

export function damaged(path: string, cause: unknown): SetupError {
  return new SetupError(
    `${path} is damaged: ${messageOf(cause)}. Stop any server, delete ${dirname(path)} and run "carrel index", which makes it again`,
    { cause },
  );
}
