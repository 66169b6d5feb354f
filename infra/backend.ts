import type { Deployment } from "../shared/config/deployment.ts";
import type { Alerts } from "./alerts.ts";
import type { Concurrency } from "./concurrency.ts";
import type { Search } from "./search.ts";
import type { Storage } from "./storage.ts";

/** What a stage works with, and the variables by which its function finds them. */
export interface Backend {
  deployment: Deployment;
  storage: Storage;
  search: Search;
  alerts: Alerts;
  concurrency: Concurrency;
  environment: Record<string, string>;
}
