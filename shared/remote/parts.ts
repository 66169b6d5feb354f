import type { Catalog } from "../catalog/catalog.ts";
import type { Settings } from "../config/settings.ts";
import type { JobQueue } from "../model/job.ts";
import type { ObjectStore } from "../storage/object-store.ts";
import type { Upstream } from "./upstream.ts";

/** What reading from another host takes of an installation. */
export interface RemoteParts {
  catalog: Catalog;
  derived: ObjectStore;
  settings: Settings;
  upstream: Upstream;
  queue?: Pick<JobQueue, "send">;
}
