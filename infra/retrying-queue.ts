import { Duration } from "aws-cdk-lib";
import { Queue, QueueEncryption, type QueueProps } from "aws-cdk-lib/aws-sqs";
import type { Construct } from "constructs";
import type { Alerts } from "./alerts.ts";

/** How often a message is delivered before it goes to the dead-letter queue. AWS advises at least 5. */
export const ATTEMPTS = 5;

/** A queue with a dead-letter queue of the same kind, and an alarm on each. */
export function retryingQueue(
  scope: Construct,
  stage: "Intake" | "Jobs",
  alerts: Alerts,
  props: QueueProps,
): Queue {
  const common = {
    fifo: props.fifo,
    encryption: QueueEncryption.SQS_MANAGED,
    enforceSSL: true,
    retentionPeriod: Duration.days(14),
  };
  const deadLetters = new Queue(scope, "DeadLetters", common);
  const queue = new Queue(scope, "Queue", {
    ...common,
    deadLetterQueue: { queue: deadLetters, maxReceiveCount: ATTEMPTS },
    ...props,
  });
  alerts.alarm(`${stage}DeadLetters`, deadLetters.metricApproximateNumberOfMessagesVisible());
  alerts.alarm(`${stage}QueueAge`, queue.metricApproximateAgeOfOldestMessage());
  alerts.graph(`${stage}: messages waiting`, queue.metricApproximateNumberOfMessagesVisible());
  return queue;
}
