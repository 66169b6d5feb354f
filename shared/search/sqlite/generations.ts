import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statfsSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hashOf, randomId } from "../../base/ids.ts";
import { COLUMNS, type Table, WORD_FIELDS } from "../conditions.ts";
import { DOCUMENTS_LAYOUT } from "../prepare-page.ts";
import type { Claim } from "../search-index.ts";
import { Connection } from "./connection.ts";

// Each generation is a folder with one database. An alias is a file such as `live/generation`, which names it.

const columns = (table: Table) => COLUMNS[table].map((column) => `${column} TEXT NOT NULL`).join(", ");

// Contents lie apart from pages, so that counting and ranking read only narrow rows.
const SCHEMA = `
  CREATE TABLE claim (id TEXT NOT NULL, confirmed INTEGER NOT NULL);

  CREATE TABLE pages (n INTEGER PRIMARY KEY AUTOINCREMENT, ${columns("pages")});
  CREATE UNIQUE INDEX pages_id ON pages (id);
  CREATE INDEX pages_crawl ON pages (crawl, id);
  CREATE INDEX pages_revisit ON pages (revisit, id);
  CREATE INDEX pages_key ON pages (key);
  CREATE INDEX pages_payload ON pages (payload);
  CREATE TABLE contents (n INTEGER PRIMARY KEY, record TEXT NOT NULL, packedText BLOB NOT NULL);
  CREATE VIRTUAL TABLE words USING fts5 (${WORD_FIELDS}, content = '', contentless_delete = 1, tokenize = 'ascii');
  INSERT INTO words (words, rank) VALUES ('hashsize', 16777216), ('automerge', 8);

  CREATE TABLE captures (n INTEGER PRIMARY KEY, ${columns("captures")}, record TEXT NOT NULL);
  CREATE UNIQUE INDEX captures_id ON captures (id);
  CREATE INDEX captures_key ON captures (key, timestamp, id);
  CREATE INDEX captures_crawl ON captures (crawl, id);

  CREATE TABLE crawls (
    n INTEGER PRIMARY KEY, ${columns("crawls")}, dependsOn TEXT NOT NULL,
    pages INTEGER, captures INTEGER, bytes INTEGER, spanFrom INTEGER, spanTo INTEGER, record TEXT NOT NULL
  );
  CREATE UNIQUE INDEX crawls_crawl ON crawls (crawl);
  CREATE INDEX crawls_latest ON crawls (latest DESC, crawl, collection);
  CREATE INDEX crawls_collection ON crawls (collection, latest DESC, crawl, pages, captures, bytes, spanFrom, spanTo);
`;

export const LAYOUT = Number.parseInt(hashOf([SCHEMA, DOCUMENTS_LAYOUT], 7), 16);

export function isOutdated(database: Connection): boolean {
  return database.rows("PRAGMA user_version")[0]?.[0] !== LAYOUT;
}

export type Alias = "live" | "next";

/** Lets a process that has just read the alias open the database that it named. */
const GRACE_MS = 500;

export const databaseOf = (folder: string, generation: string) => join(folder, generation, "index.db");
const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code;

function named(folder: string, alias: Alias): string | undefined {
  try {
    return readFileSync(join(folder, alias, "generation"), "utf8");
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** The generation that an alias names, if it is there. */
export function generationOf(folder: string, alias: Alias): string | undefined {
  const generation = named(folder, alias);
  if (!generation || existsSync(databaseOf(folder, generation))) return generation;
  return named(folder, alias) === generation ? undefined : generationOf(folder, alias);
}

/** Makes a generation in a new folder, then points the alias at it, unless another process was quicker. */
export function createGeneration(folder: string, alias: Alias, claim: Claim): void {
  const before = named(folder, alias);
  if (generationOf(folder, alias)) return;
  if (before || alias === "next") rmSync(join(folder, alias), { recursive: true, force: true });

  const generation = randomId();
  const draft = join(folder, generation, alias);
  mkdirSync(draft, { recursive: true });
  const database = new Connection(databaseOf(folder, generation));
  try {
    database.exec("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL");
    database.transaction("write", () => {
      database.exec(`${SCHEMA} PRAGMA user_version = ${LAYOUT}`);
      database.run("INSERT INTO claim VALUES (?, ?)", [claim.id, Number(claim.confirmed)]);
    });
  } finally {
    database.close();
  }
  writeFileSync(join(draft, "generation"), generation, { flush: true });
  try {
    // Unlike a file, a folder cannot be renamed over one that is in use.
    renameSync(draft, join(folder, alias));
  } catch (error) {
    if (!named(folder, alias)) throw error;
    rmSync(join(folder, generation), { recursive: true });
  }
}

/** One rename gives the live alias the next generation, and leaves the other alias with none. */
export async function switchGeneration(folder: string): Promise<void> {
  renameSync(join(folder, "next", "generation"), join(folder, "live", "generation"));
  await sleep(GRACE_MS);
  const live = named(folder, "live");
  for (const name of readdirSync(folder))
    if (/^[0-9a-f]+$/.test(name) && name !== live)
      rmSync(join(folder, name), { recursive: true, force: true });
}

/** The old database's write lock lets only one of several processes replace it. */
export async function replaceGeneration(folder: string, old: Connection, claim: Claim): Promise<void> {
  await old.transaction("write", () => {
    if (old.path !== databaseOf(folder, named(folder, "live") ?? "")) return;
    rmSync(join(folder, "next"), { recursive: true, force: true });
    createGeneration(folder, "next", claim);
    // `switchGeneration` renames before its first `await`, and so under the lock.
    return switchGeneration(folder);
  });
}

/** The alias goes first, so that no process opens what is being deleted. */
export async function cancelGeneration(folder: string): Promise<void> {
  const next = generationOf(folder, "next");
  rmSync(join(folder, "next"), { recursive: true, force: true });
  await sleep(GRACE_MS);
  if (next && next !== named(folder, "live")) rmSync(join(folder, next), { recursive: true, force: true });
}

/** Says so if the disk cannot hold a copy of the live generation. */
export function obstacleToRebuild(folder: string): string | undefined {
  const live = generationOf(folder, "live");
  if (!live) return undefined;
  const { bavail, bsize } = statfsSync(folder);
  const [free, needed] = [bavail * bsize, statSync(databaseOf(folder, live)).size];
  const inMiB = (bytes: number) => `${Math.ceil(bytes / 2 ** 20).toLocaleString("en")} MiB`;
  return free >= needed
    ? undefined
    : `${folder} has ${inMiB(free)} free, and a rebuild needs ${inMiB(needed)}`;
}
