import { ChangeMessageVisibilityCommand, type SQSClient } from "@aws-sdk/client-sqs";
import type { SQSRecord } from "aws-lambda";
import { logger } from "./logger.ts";

const FIRST_DELAY_SECONDS = 60;

/**
 * Brings a failed message back after 1, 2, 4... minutes. Left alone it would stay hidden for longer than
 * the worker's timeout, and hold up every later job of its group meanwhile.
 */
export async function backOff(sqs: SQSClient, queueUrl: string, record: SQSRecord, lastAttempt: boolean) {
  const failures = Number(record.attributes.ApproximateReceiveCount);
  const command = new ChangeMessageVisibilityCommand({
    QueueUrl: queueUrl,
    ReceiptHandle: record.receiptHandle,
    // SQS moves a message to the dead-letter queue only when it next comes into view.
    VisibilityTimeout: lastAttempt ? 0 : FIRST_DELAY_SECONDS * 2 ** (failures - 1),
  });
  await sqs.send(command).catch((error) => logger.warn("Cannot bring a retry forward", { error }));
}
