import { Duration } from "aws-cdk-lib";
import { RecursiveLoop } from "aws-cdk-lib/aws-lambda";
import { SqsEventSource } from "aws-cdk-lib/aws-lambda-event-sources";
import type { ITopic } from "aws-cdk-lib/aws-sns";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import { Construct } from "constructs";
import type { Backend } from "./backend.ts";
import { carrelFunction } from "./carrel-function.ts";
import { ATTEMPTS, retryingQueue } from "./retrying-queue.ts";

const TIMEOUT = Duration.minutes(15);
/** As many bulk writers as the default domain should see at once. */
const WORKERS = 4;

/** The job queue and the worker that it feeds. */
export class Jobs extends Construct {
  readonly queue: IQueue;

  constructor(scope: Construct, id: string, { storage, search, environment }: Backend, alerts: ITopic) {
    super(scope, id);
    this.queue = retryingQueue(this, {
      fifo: true,
      // Only for schedules, which cannot give a deduplication id. Carrel gives each message its own.
      contentBasedDeduplication: true,
      // Not the usual six times the timeout: a hidden message holds up every later job for its key.
      visibilityTimeout: TIMEOUT.plus(Duration.seconds(30)),
    });

    const worker = carrelFunction(this, "worker", {
      timeout: TIMEOUT,
      // The most that a new account may ask for.
      memorySize: 3008,
      // A long job queues its own continuation, which Lambda would cut off after 16. runJob has its own limit.
      recursiveLoop: RecursiveLoop.ALLOW,
      environment: {
        ...environment,
        CARREL_QUEUE_URL: this.queue.queueUrl,
        CARREL_ALERT_TOPIC: alerts.topicArn,
        CARREL_JOB_ATTEMPTS: String(ATTEMPTS),
      },
    });
    // Limited here, as reserved concurrency uses up receives and fails to deploy under a new account's quota.
    worker.addEventSource(
      new SqsEventSource(this.queue, {
        batchSize: 1,
        maxConcurrency: WORKERS,
        reportBatchItemFailures: true,
      }),
    );
    this.queue.grant(worker, "sqs:SendMessage");
    alerts.grantPublish(worker);
    storage.grantReadOriginals(worker);
    storage.grantReadWriteState(worker);
    search.grantReadWrite(worker);
  }
}
