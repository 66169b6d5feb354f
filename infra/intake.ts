import { Duration } from "aws-cdk-lib";
import { Rule } from "aws-cdk-lib/aws-events";
import { SqsQueue } from "aws-cdk-lib/aws-events-targets";
import { SqsEventSource } from "aws-cdk-lib/aws-lambda-event-sources";
import { Construct } from "constructs";
import { carrelFunction } from "./carrel-function.ts";
import { retryingQueue } from "./retrying-queue.ts";
import type { StackParts } from "./stack-parts.ts";

const AT_ONCE = 2;

/** Turns the archive bucket's events into jobs. A rule cannot do it alone, as each key needs its own FIFO group. */
export class Intake extends Construct {
  readonly rule: Rule;

  constructor(
    scope: Construct,
    id: string,
    { storage, alerts, concurrency, queue, environment }: StackParts,
  ) {
    super(scope, id);
    const events = retryingQueue(this, "Intake", alerts, {
      // An event's attempts must outlast the quarter of an hour that the floodgate may need to make room.
      visibilityTimeout: Duration.minutes(5),
    });
    // Keys are left to the function: a pattern could not allow for their being encoded.
    this.rule = new Rule(this, "ArchiveEvents", {
      description: "Uploads, deletions and restores in Carrel's archive bucket",
      eventPattern: {
        source: ["aws.s3"],
        detailType: ["Object Created", "Object Deleted", "Object Restore Completed"],
        detail: { bucket: { name: [storage.archive.bucketName] } },
      },
      targets: [new SqsQueue(events)],
    });

    const intake = carrelFunction(this, "intake", {
      timeout: Duration.seconds(20),
      memorySize: 256,
      environment,
    });
    intake.addEventSource(
      new SqsEventSource(events, { maxConcurrency: AT_ONCE, reportBatchItemFailures: true }),
    );
    concurrency.reserveForQueue(intake, AT_ONCE);
    queue.grant(intake, "sqs:SendMessage");
  }
}
