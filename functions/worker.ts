import { SQSClient } from "@aws-sdk/client-sqs";
import { setUpIndex } from "../shared/catalog/installation.ts";
import { isFailing, sourceStandings } from "../shared/importers/runs.ts";
import { jobSchema } from "../shared/jobs/job.ts";
import { runJob } from "../shared/jobs/run-job.ts";
import { s3Client } from "../shared/storage/s3-client.ts";
import { announce } from "./support/announce.ts";
import { backOff } from "./support/back-off.ts";
import { required } from "./support/environment.ts";
import { deployedHoldings } from "./support/holdings.ts";
import { logger } from "./support/logger.ts";
import { report } from "./support/metrics.ts";
import { once } from "./support/once.ts";
import { queueHandler } from "./support/queue-handler.ts";
import { readMeter } from "./support/read-meter.ts";

/** The rest is for the step that is under way at the deadline, and for saving the cursor. */
const SHARE_OF_TIME = 2 / 3;

const sqs = new SQSClient({ useQueueUrlAsEndpoint: false });
const queueUrl = required("CARREL_QUEUE_URL");
const attempts = Number(required("CARREL_JOB_ATTEMPTS"));
const s3 = s3Client();
// The egress alarm takes these reads, which stay inside AWS, from the bucket's total.
const takeBytesRead = readMeter(s3, required("CARREL_ARCHIVE_BUCKET"));
const carrel = { ...deployedHoldings(s3), announce };

const setUp = once(() => setUpIndex(carrel));

export const handler = queueHandler(async (record, context) => {
  const deadline = Date.now() + context.getRemainingTimeInMillis() * SHARE_OF_TIME;
  const lastAttempt = Number(record.attributes.ApproximateReceiveCount) >= attempts;
  try {
    const job = jobSchema.parse(JSON.parse(record.body));
    await setUp();
    await runJob(carrel, job, { deadline, lastAttempt });
    if (job.kind === "sync")
      report({ SyncsFailing: (await sourceStandings(carrel)).filter(isFailing).length });
    logger.info("A job's turn is done", { job });
    report({ TurnsDone: 1, OriginalBytesRead: takeBytesRead() });
  } catch (error) {
    report({ TurnsFailed: 1, OriginalBytesRead: takeBytesRead() });
    await backOff(sqs, queueUrl, record, lastAttempt);
    throw error;
  }
});
