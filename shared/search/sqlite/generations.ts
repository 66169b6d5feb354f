import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { randomId } from "../../ids.ts";
import { COLUMNS, type Table, WORD_FIELDS } from "../conditions.ts";
import { Connection } from "./connection.ts";

// Each generation is a folder with one database. The alias is the file `live/generation`, which names it.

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
  CREATE INDEX captures_crawl ON captures (crawl, revision);

  CREATE TABLE crawls (
    n INTEGER PRIMARY KEY, ${columns("crawls")}, dependsOn TEXT NOT NULL,
    pages INTEGER, captures INTEGER, bytes INTEGER, spanFrom INTEGER, spanTo INTEGER, record TEXT NOT NULL
  );
  CREATE UNIQUE INDEX crawls_crawl ON crawls (crawl);
  CREATE INDEX crawls_latest ON crawls (latest DESC, crawl, collection);
  CREATE INDEX crawls_collection ON crawls (collection, latest DESC, crawl, pages, captures, bytes, spanFrom, spanTo);
`;

const databaseOf = (folder: string, generation: string) => join(folder, generation, "index.db");
const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code;

/** The database that the alias names, if it names one. */
export function liveDatabase(folder: string): string | undefined {
  try {
    return databaseOf(folder, readFileSync(join(folder, "live", "generation"), "utf8"));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** Makes a generation in private, then points the alias at it, unless another process was quicker. */
export function createFirstGeneration(folder: string, installation: string): void {
  const live = liveDatabase(folder);
  if (live && existsSync(live)) return;
  if (live) rmSync(join(folder, "live"), { recursive: true, force: true });

  const generation = randomId();
  const alias = join(folder, generation, "live");
  mkdirSync(alias, { recursive: true });
  const database = new Connection(databaseOf(folder, generation));
  try {
    database.exec("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL");
    database.transaction("write", () => {
      database.exec(SCHEMA);
      database.run("INSERT INTO claim VALUES (?, 0)", [installation]);
    });
  } finally {
    database.close();
  }
  writeFileSync(join(alias, "generation"), generation, { flush: true });
  try {
    // Unlike a file, a folder cannot be renamed over one that is in use.
    renameSync(alias, join(folder, "live"));
  } catch (error) {
    if (!liveDatabase(folder)) throw error;
    rmSync(join(folder, generation), { recursive: true });
  }
}
