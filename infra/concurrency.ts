import type { IFunction } from "aws-cdk-lib/aws-lambda";
import { type Share, SPARE } from "../shared/config/shares.ts";

export interface Claim {
  lambda: IFunction;
  instances: number;
}

/** Gathers each function's claim on the account's concurrency, which the floodgate then asks Lambda for. */
export class Concurrency {
  readonly ingest: Claim[] = [];
  readonly sites: Claim[] = [];

  reserveForQueue(lambda: IFunction, maxConcurrency: number): void {
    this.ingest.push({ lambda, instances: maxConcurrency + SPARE });
  }

  reserve(lambda: IFunction, instances: number): void {
    this.sites.push({ lambda, instances });
  }

  get shares(): Share[] {
    return [...this.ingest, ...this.sites].map((claim) => ({
      name: claim.lambda.functionName,
      instances: claim.instances,
      ingest: this.ingest.includes(claim),
    }));
  }
}
