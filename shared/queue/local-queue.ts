import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import pRetry from "p-retry";
import { messageOf, NoRoomError } from "../base/errors.ts";
import { randomId } from "../base/ids.ts";
import { SqliteFile } from "../base/sqlite-file.ts";
import { groupOf, JOBS_AT_ONCE, type Job, type JobQueue, parseJob } from "../model/job.ts";

const SCHEMA = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  CREATE TABLE IF NOT EXISTS jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, grp TEXT NOT NULL, body TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0, due INTEGER NOT NULL DEFAULT 0, consumer TEXT,
    deaths INTEGER NOT NULL DEFAULT 0
  );
  CREATE INDEX IF NOT EXISTS jobs_by_group ON jobs (grp, id);
  CREATE TABLE IF NOT EXISTS consumers (id TEXT PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS given_up (grp TEXT PRIMARY KEY, body TEXT NOT NULL, reason TEXT NOT NULL, at INTEGER NOT NULL);
`;
/** Only the oldest job of a group may run, and it stays in the table until it is done. */
const NEXT = `
  SELECT id, grp, body, attempts, deaths FROM jobs j WHERE consumer IS NULL AND due <= ?
  AND id = (SELECT min(id) FROM jobs WHERE grp = j.grp) ORDER BY id LIMIT 1`;
const POLL_MS = 100;
/** A job whose process has died this many times runs alone, so that no other job is blamed for the next death. */
const SUSPECT_DEATHS = 2;

type Run = Parameters<JobQueue["consume"]>[0];
type Row = { id: number; grp: string; body: string; attempts: number; deaths: number };

/** A queue in one SQLite file, which any number of processes on a machine may send to and consume. */
export class LocalQueue implements JobQueue {
  readonly #db: SqliteFile;
  readonly #ready: Promise<unknown>;

  constructor(
    private readonly path: string,
    private readonly retry = { attempts: 5, firstDelayMs: 500 },
  ) {
    mkdirSync(dirname(path), { recursive: true });
    this.#db = new SqliteFile(path, 30_000);
    // SQLite does not wait for a lock when two processes turn a new file to WAL together.
    const shouldRetry = ({ error }: { error: Error }) => isBusy(error);
    this.#ready = pRetry(() => this.#db.exec(SCHEMA), { minTimeout: 10, randomize: true, shouldRetry });
    this.#ready.catch(() => {});
  }

  async send(jobs: readonly Job[]): Promise<void> {
    await this.#ready;
    this.#db.transaction("write", () => {
      for (const job of jobs) {
        this.#db.run("INSERT INTO jobs (grp, body) VALUES (?, ?)", [groupOf(job), JSON.stringify(job)]);
      }
    });
  }

  /** How many jobs are waiting or under way. */
  async backlog(): Promise<number> {
    await this.#ready;
    return this.#db.rows<[number]>("SELECT count(*) FROM jobs")[0]?.[0] ?? 0;
  }

  /** The keys that have jobs waiting or under way, and `null` for jobs that have no key. */
  async busyKeys(): Promise<(string | null)[]> {
    await this.#ready;
    return this.#db.rows<[string | null]>("SELECT DISTINCT body ->> '$.key' FROM jobs").flat();
  }

  /** Each group's latest job that was given up since a time. */
  async givenUp(since: number): Promise<{ job: Job; reason: string }[]> {
    await this.#ready;
    const rows = this.#db.rows<[string, string]>("SELECT body, reason FROM given_up WHERE at >= ?", [since]);
    return rows.map(([body, reason]) => ({ job: JSON.parse(body), reason }));
  }

  async redrive(): Promise<number> {
    await this.#ready;
    return this.#db.transaction("write", () => {
      this.#db.run("INSERT INTO jobs (grp, body) SELECT grp, body FROM given_up ORDER BY at");
      return this.#db.rows("DELETE FROM given_up RETURNING grp").length;
    });
  }

  async consume(run: Run, signal: AbortSignal): Promise<void> {
    await this.#ready;
    const consumer = randomId();
    const unlock = this.#lock(consumer);
    const running = new Set<Promise<void>>();
    const faults: unknown[] = [];
    let alone = false;
    let wake = () => {};
    signal.addEventListener("abort", () => wake(), { once: true });
    try {
      this.#db.run("INSERT INTO consumers VALUES (?)", [consumer]);
      while (!signal.aborted && faults.length === 0) {
        const hasRoom: boolean = running.size < (alone ? 1 : JOBS_AT_ONCE);
        const row: Row | undefined = hasRoom ? this.#claim(consumer, running.size === 0) : undefined;
        if (row) {
          alone = row.deaths >= SUSPECT_DEATHS;
          const turn: Promise<void> = this.#attempt(row, run)
            .catch((fault) => void faults.push(fault))
            .finally(() => running.delete(turn) && wake());
          running.add(turn);
          // Lets timers and requests in between jobs that never wait for anything.
          await sleep(0);
        } else {
          await new Promise<void>((resolve) => {
            wake = resolve;
            setTimeout(resolve, POLL_MS);
          });
          this.#takeOverFromDead(consumer);
        }
      }
    } finally {
      await Promise.all(running);
      unlock?.();
    }
    if (faults.length > 0) throw faults[0];
  }

  close(): void {
    this.#db.close();
  }

  #claim(consumer: string, isIdle: boolean): Row | undefined {
    // Looking first keeps an idle consumer from taking the write lock.
    if (this.#db.rows(NEXT, [Date.now()]).length === 0) return undefined;
    return this.#db.transaction("write", () => {
      const [next] = this.#db.rows<[number, string, string, number, number]>(NEXT, [Date.now()]);
      if (!next) return undefined;
      const [id, grp, body, attempts, deaths] = next;
      if (deaths >= SUSPECT_DEATHS && !isIdle) return undefined;
      this.#db.run("UPDATE jobs SET consumer = ?, attempts = attempts + 1 WHERE id = ?", [consumer, id]);
      return { id, grp, body, attempts: attempts + 1, deaths };
    });
  }

  async #attempt(row: Row, run: Run): Promise<void> {
    const { attempts, firstDelayMs } = this.retry;
    if (row.attempts > attempts) return this.#giveUp(row, "the process that ran it died");
    try {
      await run(parseJob(row.body), row.attempts === attempts);
    } catch (error) {
      const waits = error instanceof NoRoomError;
      if (row.attempts === attempts && !waits) return this.#giveUp(row, messageOf(error));
      const due = Date.now() + firstDelayMs * 2 ** (waits ? attempts : row.attempts - 1);
      const used = row.attempts - Number(waits);
      // A job that waits for the search server goes to the back, as later jobs of its group may not need that server.
      const id = waits ? "(SELECT max(id) + 1 FROM jobs)" : "id";
      const putBack = `UPDATE jobs SET id = ${id}, consumer = NULL, due = ?, attempts = ? WHERE id = ?`;
      this.#db.run(putBack, [due, used, row.id]);
      return;
    }
    this.#db.transaction("write", () => {
      this.#db.run("DELETE FROM jobs WHERE id = ?", [row.id]);
      this.#db.run("DELETE FROM given_up WHERE grp = ? AND body = ?", [row.grp, row.body]);
    });
  }

  #giveUp({ id, grp, body }: Row, reason: string): void {
    this.#db.transaction("write", () => {
      this.#db.run("REPLACE INTO given_up VALUES (?, ?, ?, ?)", [grp, body, reason, Date.now()]);
      this.#db.run("DELETE FROM jobs WHERE id = ?", [id]);
    });
  }

  #takeOverFromDead(own: string): void {
    for (const [id] of this.#db.rows<[string]>("SELECT id FROM consumers WHERE id <> ?", [own])) {
      const unlock = this.#lock(id);
      if (!unlock) continue;
      unlock();
      this.#db.transaction("write", () => {
        this.#db.run("UPDATE jobs SET consumer = NULL, deaths = deaths + 1 WHERE consumer = ?", [id]);
        this.#db.run("DELETE FROM consumers WHERE id = ?", [id]);
      });
    }
  }

  /**
   * Each consumer holds a lock on a file of its own, which the system frees the moment its process dies.
   * Unlike a lease, it does not run out while a laptop sleeps. Gives nothing if the lock is held.
   */
  #lock(consumer: string): (() => void) | undefined {
    const path = `${this.path}-${consumer}.lock`;
    const file = new Database(path);
    try {
      file.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    } catch (error) {
      file.close();
      if (isBusy(error)) return undefined;
      throw error;
    }
    return () => {
      file.exec("COMMIT");
      file.close();
      rmSync(path, { force: true });
    };
  }
}

function isBusy(error: unknown): boolean {
  return (error as { code?: string }).code?.startsWith("SQLITE_BUSY") ?? false;
}
