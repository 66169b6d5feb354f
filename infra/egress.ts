import { Duration, Stack } from "aws-cdk-lib";
import { MathExpression, Metric } from "aws-cdk-lib/aws-cloudwatch";
import { Bucket, type IBucket } from "aws-cdk-lib/aws-s3";
import { Construct } from "constructs";
import type { Alerts } from "./alerts.ts";
import type { StackParts } from "./stack-parts.ts";
import { Upkeep } from "./upkeep.ts";

const period = Duration.days(1);

/** Browsers read archives straight from the buckets. Nothing caps that, so an alarm watches it. */
export class Egress extends Construct {
  readonly #alerts: Alerts;
  #upkeep?: Upkeep;

  constructor(
    scope: Construct,
    id: string,
    { storage, alerts, deployment }: StackParts,
    archivePrefix: string,
  ) {
    super(scope, id);
    this.#alerts = alerts;
    const downloaded = new MathExpression({
      label: "GiB downloaded, less the workers' own reading",
      expression: `(FILL(originals, 0) + FILL(copies, 0) - FILL(workers, 0)) / ${2 ** 30}`,
      usingMetrics: {
        originals: this.#downloaded("Originals", storage.archive, archivePrefix),
        copies: this.#downloaded("Copies", storage.state, "derived/copies/"),
        workers: alerts.metric("OriginalBytesRead", { period }),
      },
      period,
    });
    alerts.alarm("BucketEgress", downloaded, deployment.egressAlarmGiB);
  }

  /** S3 counts requests only where it is asked to. */
  #downloaded(name: string, bucket: IBucket, prefix: string): Metric {
    const Id = `${Stack.of(this).stackName.slice(0, 50)}-${name}`;
    if (bucket instanceof Bucket) {
      bucket.addMetric({ id: Id, prefix: prefix || undefined });
    } else {
      this.#upkeep ??= new Upkeep(this, "Upkeep", this.#alerts);
      this.#upkeep.measure(name, bucket, Id, prefix);
    }
    const dimensionsMap = { BucketName: bucket.bucketName, FilterId: Id };
    return new Metric({
      namespace: "AWS/S3",
      metricName: "BytesDownloaded",
      dimensionsMap,
      statistic: "Sum",
      period,
    });
  }
}
