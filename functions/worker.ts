import { SQSClient } from "@aws-sdk/client-sqs";
import { setUpIndex } from "../shared/catalog/installation.ts";
import { jobSchema } from "../shared/jobs/job.ts";
import { runJob } from "../shared/jobs/run-job.ts";
import { SqsQueue } from "../shared/jobs/sqs-queue.ts";
import { announce } from "./support/announce.ts";
import { backOff } from "./support/back-off.ts";
import { required } from "./support/environment.ts";
import { deployedHoldings } from "./support/holdings.ts";
import { logger } from "./support/logger.ts";
import { once } from "./support/once.ts";
import { queueHandler } from "./support/queue-handler.ts";

/** The rest is for the step that is under way at the deadline, and for saving the cursor. */
const SHARE_OF_TIME = 2 / 3;

const sqs = new SQSClient({ useQueueUrlAsEndpoint: false });
const queueUrl = required("CARREL_QUEUE_URL");
const attempts = Number(required("CARREL_JOB_ATTEMPTS"));
const carrel = { ...deployedHoldings(), queue: new SqsQueue(queueUrl, sqs), announce };

const setUp = once(() => setUpIndex(carrel));

export const handler = queueHandler(async (record, context) => {
  const deadline = Date.now() + context.getRemainingTimeInMillis() * SHARE_OF_TIME;
  const lastAttempt = Number(record.attributes.ApproximateReceiveCount) >= attempts;
  try {
    const job = jobSchema.parse(JSON.parse(record.body));
    await setUp();
    await runJob(carrel, job, { deadline, lastAttempt });
    logger.info("A job's turn is done", { job });
  } catch (error) {
    await backOff(sqs, queueUrl, record, lastAttempt);
    throw error;
  }
});
