import { dirname } from "node:path";
import Database from "libsql";
import { LRUCache } from "lru-cache";
import { messageOf, SetupError } from "./errors.ts";

/** A file that was cut to nothing, or has lost its write-ahead log, reads as a database with no tables. */
const DAMAGE = /^SQLITE_(CORRUPT|NOTADB)|^SQLITE_ERROR no such table/;

export type Value = string | number | Uint8Array | null;

/**
 * One open database. Parameters always go as an array, since libsql takes a lone Buffer for named ones, and
 * rows are always read to the end, since a statement left half-read holds its snapshot.
 */
export class SqliteFile {
  readonly #database: Database.Database;
  readonly #statements = new LRUCache<string, Database.Statement>({
    max: 200,
    memoMethod: (sql) => this.#database.prepare(sql),
  });

  /** `timeout` is how many milliseconds to wait for another process's write. */
  constructor(
    readonly path: string,
    timeout: number,
  ) {
    this.#database = new Database(path, { timeout });
  }

  exec(script: string): void {
    this.#namingDamage(() => this.#database.exec(script));
  }

  /** Gives the rowid of the row inserted. */
  run(sql: string, values: readonly Value[] = []): number {
    return this.#namingDamage(() => Number(this.#statements.memo(sql).run(values).lastInsertRowid));
  }

  /** Each row as an array of its columns. */
  rows<Row extends Value[]>(sql: string, values: readonly Value[] = []): Row[] {
    return this.#namingDamage(() => this.#statements.memo(sql).raw().all(values) as Row[]);
  }

  /** A write takes its lock at the start: SQLite does not wait for a lock that a reader asks for later. */
  transaction<Result>(mode: "read" | "write", work: () => Result): Result {
    this.exec(mode === "write" ? "BEGIN IMMEDIATE" : "BEGIN");
    try {
      const result = work();
      this.exec("COMMIT");
      return result;
    } catch (error) {
      // A full disk has rolled back already, and a second rollback would hide that cause.
      if (this.#database.inTransaction) this.exec("ROLLBACK");
      throw error;
    }
  }

  /** Reads the whole file, as a query finds only the damage in the pages that it reads. */
  check(): void {
    const [[finding] = []] = this.rows<[string]>("PRAGMA quick_check(1)");
    if (finding !== "ok") throw this.#damaged(finding?.split("\n").at(-1));
  }

  close(): void {
    this.#statements.clear();
    this.#database.close();
  }

  #namingDamage<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (cause) {
      throw DAMAGE.test(`${(cause as NodeJS.ErrnoException).code} ${messageOf(cause)}`)
        ? this.#damaged(cause)
        : cause;
    }
  }

  /** SQLite's own errors name no file. Each of Carrel's databases has a folder to itself, and can be made again. */
  #damaged(cause: unknown): SetupError {
    const repair = `Stop any server, delete ${dirname(this.path)} and run "carrel index", which makes it again`;
    return new SetupError(`${this.path} is damaged: ${messageOf(cause)}. ${repair}`, { cause });
  }
}
