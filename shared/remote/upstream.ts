import type { Catalog } from "../catalog/catalog.ts";
import type { Settings } from "../config/settings.ts";
import type { JobQueue } from "../model/job.ts";
import type { ObjectStore } from "../storage/object-store.ts";

/** How this process reaches other institutions' hosts. */
export interface Upstream {
  /** Refuses loopback, private and link-local addresses, as a deployed function must. */
  publicOnly: boolean;
  /** Origins that may have a loopback or private address all the same. */
  privateHosts?: string[];
  /** Set where some processes have no logins, and read linked files by the URLs that a worker leaves them. */
  sharesUrls?: boolean;
  /** Logins, under the names of their environment variables. Asked anew for each run. */
  secrets?(): Promise<Record<string, string | undefined>>;
}

export const LOCAL_UPSTREAM: Upstream = { publicOnly: false, secrets: async () => process.env };

/** The parts of an installation that are needed to read from another host. */
export interface RemoteParts {
  catalog: Catalog;
  derived: ObjectStore;
  settings: Settings;
  upstream: Upstream;
  queue?: Pick<JobQueue, "send">;
}
