import { injectLambdaContext } from "@aws-lambda-powertools/logger/middleware";
import middy from "@middy/core";
import sqsPartialBatchFailure from "@middy/sqs-partial-batch-failure";
import type { Context, SQSEvent, SQSRecord } from "aws-lambda";
import { logger } from "./monitoring.ts";

/** A handler for an SQS event source, which puts back only the messages that `handle` threw for. */
export function queueHandler(handle: (record: SQSRecord, context: Context) => Promise<void>) {
  const report = (error: unknown, { body, attributes }: SQSRecord) =>
    logger.error("A message failed", { error, body, receives: attributes.ApproximateReceiveCount });
  // Middy's early timeout would leave a job frozen, to wake and write during a later one. Lambda's own kills it.
  return middy<SQSEvent>({ timeoutEarlyInMillis: 0 })
    .use(injectLambdaContext(logger))
    .use(sqsPartialBatchFailure({ logger: report }))
    .handler(({ Records }, context) => Promise.allSettled(Records.map((record) => handle(record, context))));
}
