import { Rules } from "./access/rules.ts";
import { Catalog } from "./catalog/catalog.ts";
import type { Settings } from "./config/settings.ts";
import type { Summary } from "./fixity/summary.ts";
import type { JobQueue } from "./jobs/job.ts";
import type { SearchIndex } from "./search/search-index.ts";
import type { ArchiveStore, ObjectStore } from "./storage/object-store.ts";

/** What the portal and replay work with. */
export interface Holdings {
  settings: Settings;
  archive: ArchiveStore;
  catalog: Catalog;
  derived: ObjectStore;
  index: SearchIndex;
  rules: Rules;
  /** For access copies that are made when a crawl is first replayed. */
  queue?: Pick<JobQueue, "send">;
}

/** One installation, whichever implementation each seam has. */
export interface Carrel extends Holdings {
  queue: JobQueue;
  /** Tells the operators how a scheduled audit went. */
  announce?(summary: Summary): Promise<void>;
}

export function holdingsOf(parts: Omit<Holdings, "catalog" | "rules"> & { catalog: ObjectStore }): Holdings {
  const catalog = new Catalog(parts.catalog);
  return { ...parts, catalog, rules: new Rules(catalog, parts.index) };
}
