import { SqsQueue } from "../shared/queue/sqs-queue.ts";
import { cuesFor } from "./support/archive-event.ts";
import { deployedSettings, required } from "./support/environment.ts";
import { queueHandler } from "./support/queue-handler.ts";

const { archivePrefix } = deployedSettings();
const queue = new SqsQueue(required("CARREL_QUEUE_URL"));

export const handler = queueHandler(async ({ body }) => queue.send(cuesFor(JSON.parse(body), archivePrefix)));
