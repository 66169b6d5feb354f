import type { Search } from "./search.ts";
import type { Storage } from "./storage.ts";

/** What a stage's function works with, and the variables by which it finds them. */
export interface Backend {
  storage: Storage;
  search: Search;
  environment: Record<string, string>;
}
