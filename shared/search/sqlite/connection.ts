import Database from "libsql";
import { LRUCache } from "lru-cache";
import { damaged, namingDamage } from "../../base/sqlite-damage.ts";

/** How long to wait for another process's write. */
const BUSY_TIMEOUT_MS = 60_000;

export type Value = string | number | Uint8Array | null;

/**
 * One open database. Parameters always go as an array, since libsql takes a lone Buffer for named ones, and
 * rows are always read to the end, since a statement left half-read holds its snapshot.
 */
export class Connection {
  readonly #database: Database.Database;
  readonly #statements = new LRUCache<string, Database.Statement>({ max: 200 });

  constructor(readonly path: string) {
    this.#database = new Database(path);
    this.exec(`
      PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS};
      PRAGMA cache_size = -65536;
      PRAGMA wal_autocheckpoint = 8192;
      PRAGMA journal_size_limit = 67108864;
    `);
  }

  exec(script: string): void {
    namingDamage(this.path, () => this.#database.exec(script));
  }

  /** Gives the rowid of the row inserted. */
  run(sql: string, values: readonly Value[] = []): number {
    return namingDamage(this.path, () => Number(this.#statement(sql).run(values).lastInsertRowid));
  }

  rows<Row extends Value[]>(sql: string, values: readonly Value[] = []): Row[] {
    return namingDamage(this.path, () => this.#statement(sql).raw().all(values) as Row[]);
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

  /** Reads every page, where a query meets only the damage that lies in its way. */
  check(): void {
    const [[finding] = []] = this.rows<[string]>("PRAGMA quick_check(1)");
    if (finding !== "ok") throw damaged(this.path, finding?.split("\n").at(-1));
  }

  close(): void {
    this.#statements.clear();
    this.#database.close();
  }

  #statement(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
