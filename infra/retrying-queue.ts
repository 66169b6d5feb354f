import { Duration } from "aws-cdk-lib";
import { Queue, QueueEncryption, type QueueProps } from "aws-cdk-lib/aws-sqs";
import type { Construct } from "constructs";

/** How often a message is delivered before it goes to the dead-letter queue. AWS advises at least 5. */
export const ATTEMPTS = 5;

/** A queue with a dead-letter queue of the same kind. */
export function retryingQueue(scope: Construct, props: QueueProps): Queue {
  const common = {
    fifo: props.fifo,
    encryption: QueueEncryption.SQS_MANAGED,
    enforceSSL: true,
    retentionPeriod: Duration.days(14),
  };
  const deadLetters = new Queue(scope, "DeadLetters", common);
  return new Queue(scope, "Queue", {
    ...common,
    deadLetterQueue: { queue: deadLetters, maxReceiveCount: ATTEMPTS },
    ...props,
  });
}
