import type { IFunction } from "aws-cdk-lib/aws-lambda";
import type { Upkeep } from "./upkeep.ts";

/**
 * Gives each function a share of the account's concurrency that is both its floor and its ceiling, so a flood of
 * requests takes nothing from ingest. In the template, a share would fail to deploy under a new account's quota.
 */
export class Concurrency {
  constructor(private readonly upkeep: Upkeep) {}

  reserve(lambda: IFunction, instances: number): void {
    this.upkeep.keep(lambda, "Concurrency", {
      service: "lambda",
      action: "putFunctionConcurrency",
      input: { FunctionName: lambda.functionName, ReservedConcurrentExecutions: instances },
      right: "lambda:PutFunctionConcurrency",
      resource: lambda.functionArn,
    });
  }

  /** With room to spare, so that the event source's own limit is the one that is met. */
  reserveForQueue(lambda: IFunction, maxConcurrency: number): void {
    this.reserve(lambda, maxConcurrency + 2);
  }
}
