import { CreateQueueCommand, GetQueueAttributesCommand, SQSClient } from "@aws-sdk/client-sqs";
import { buildApp } from "fauxqs";
import { randomId } from "../../shared/base/ids.ts";

/** An SQS emulator on loopback. Code that makes its own client finds it through `env`. */
export async function testSqs() {
  const app = buildApp({ logger: false });
  const endpoint = await app.listen({ host: "127.0.0.1", port: 0 });
  const client = () => new SQSClient({ endpoint, useQueueUrlAsEndpoint: false });
  const own = client();
  return {
    endpoint,
    env: { AWS_ENDPOINT_URL_SQS: endpoint },
    client,
    /** The URL of a new FIFO queue. */
    async createQueue(attributes = {}) {
      const input = {
        QueueName: `jobs-${randomId()}.fifo`,
        Attributes: { FifoQueue: "true", ...attributes },
      };
      const { QueueUrl } = await own.send(new CreateQueueCommand(input));
      return QueueUrl;
    },
    /** The same, with a dead-letter queue that takes a message after so many receives. */
    async createRetryingQueue(maxReceiveCount, attributes, deadLetters) {
      const asked = { QueueUrl: deadLetters ?? (await this.createQueue()), AttributeNames: ["QueueArn"] };
      const { Attributes } = await own.send(new GetQueueAttributesCommand(asked));
      const RedrivePolicy = JSON.stringify({ deadLetterTargetArn: Attributes.QueueArn, maxReceiveCount });
      return this.createQueue({ ...attributes, RedrivePolicy });
    },
    async close() {
      own.destroy();
      app.server.closeAllConnections();
      await app.close();
    },
  };
}
