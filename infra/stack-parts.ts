import type { Queue } from "aws-cdk-lib/aws-sqs";
import type { Deployment } from "../shared/config/deployment.ts";
import type { Alerts } from "./alerts.ts";
import type { Concurrency } from "./concurrency.ts";
import type { Search } from "./search.ts";
import type { Storage } from "./storage.ts";

/** The parts that functions work with, and the variables by which a function finds them. */
export interface StackParts {
  deployment: Deployment;
  storage: Storage;
  search: Search;
  alerts: Alerts;
  concurrency: Concurrency;
  queue: Queue;
  environment: Record<string, string>;
}
