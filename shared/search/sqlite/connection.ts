import Database from "libsql";
import { LRUCache } from "lru-cache";
import { hashOfList } from "../../base/ids.ts";
import { damaged, namingDamage } from "../../base/sqlite-file.ts";

/** How long to wait for another process's write. */
const BUSY_TIMEOUT_MS = 60_000;

export type Value = string | number | Uint8Array | null;
/** A list is kept in the temporary table `lists`, and the statement gets its name there. */
export type Parameter = Value | readonly string[];

/**
 * One open database. Parameters always go as an array, since libsql takes a lone Buffer for named ones, and
 * rows are always read to the end, since a statement left half-read holds its snapshot.
 */
export class Connection {
  readonly #database: Database.Database;
  readonly #statements = new LRUCache<string, Database.Statement>({ max: 200 });
  readonly #lists = new LRUCache<string, true>({
    max: 16,
    dispose: (_, name) => this.run("DELETE FROM lists WHERE list = ?", [name]),
    noDisposeOnSet: true,
  });

  constructor(readonly path: string) {
    this.#database = new Database(path);
    this.exec(`
      PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS};
      PRAGMA cache_size = -65536;
      PRAGMA wal_autocheckpoint = 8192;
      PRAGMA journal_size_limit = 67108864;
      CREATE TEMP TABLE lists (list TEXT, value TEXT, PRIMARY KEY (list, value)) WITHOUT ROWID;
    `);
  }

  exec(script: string): void {
    namingDamage(this.path, () => this.#database.exec(script));
  }

  /** Gives the rowid of the row inserted. */
  run(sql: string, values: readonly Parameter[] = []): number {
    return namingDamage(this.path, () =>
      Number(this.#statement(sql).run(this.#bound(values)).lastInsertRowid),
    );
  }

  rows<Row extends Value[]>(sql: string, values: readonly Parameter[] = []): Row[] {
    return namingDamage(this.path, () => this.#statement(sql).raw().all(this.#bound(values)) as Row[]);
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

  #bound(parameters: readonly Parameter[]) {
    return parameters.map((list) => {
      if (!Array.isArray(list)) return list;
      const name = hashOfList(list);
      this.#lists.set(name, true);
      // The table is asked, as a rollback may have taken the list out again.
      if (this.rows("SELECT 1 FROM lists WHERE list = ? LIMIT 1", [name]).length === 0)
        this.run("INSERT OR IGNORE INTO lists SELECT ?, value FROM json_each(?)", [
          name,
          JSON.stringify(list),
        ]);
      return name;
    });
  }

  #statement(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
