import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import {
  ChangeMessageVisibilityCommand,
  DeleteMessageCommand,
  GetQueueAttributesCommand,
  GetQueueUrlCommand,
  type Message,
  type QueueAttributeName,
  ReceiveMessageCommand,
  SendMessageBatchCommand,
  type SendMessageBatchRequestEntry,
  SQSClient,
} from "@aws-sdk/client-sqs";
import pRetry from "p-retry";
import { messageOf, NoRoomError, SetupError } from "../base/errors.ts";
import { groupOf, JOBS_AT_ONCE, type Job, type JobQueue, parseJob } from "../model/job.ts";

const BATCH_SIZE = 10;
/** Renewed while a job runs, so a killed consumer's job comes back within this time. */
const VISIBILITY_SECONDS = 60;
/** A job that must wait is hidden for as long as one that has failed four times. */
const WAIT_DOUBLINGS = 3;

type Run = Parameters<JobQueue["consume"]>[0];

/** An SQS FIFO queue. On AWS, Lambda consumes it; `consume` is for `carrel serve`. */
export class SqsQueue implements JobQueue {
  constructor(
    readonly url: string,
    private readonly client = new SQSClient({
      useQueueUrlAsEndpoint: !(process.env.AWS_ENDPOINT_URL_SQS || process.env.AWS_ENDPOINT_URL),
    }),
    private readonly retry = { attempts: 5, firstDelayMs: 2000 },
  ) {
    if (!url.endsWith(".fifo"))
      throw new SetupError(`${url} is not a FIFO queue: its name must end in .fifo`);
  }

  async send(jobs: readonly Job[]): Promise<void> {
    let batch: SendMessageBatchRequestEntry[] = [];
    for (const job of jobs) {
      const group = groupOf(job);
      // An entry that fails is sent again, and must not be overtaken by the next of its group.
      if (batch.length === BATCH_SIZE || batch.some((entry) => entry.MessageGroupId === group)) {
        await this.#sendBatch(batch);
        batch = [];
      }
      const id = randomUUID();
      batch.push({
        Id: id,
        MessageDeduplicationId: id,
        MessageGroupId: group,
        MessageBody: JSON.stringify(job),
      });
    }
    if (batch.length > 0) await this.#sendBatch(batch);
  }

  /** How many jobs are waiting or under way. SQS's counts can be a minute behind. */
  async backlog(): Promise<number> {
    const names = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"] as const;
    const counts = await this.#attributes(...names);
    return names.reduce((sum, name) => sum + Number(counts[name] ?? 0), 0);
  }

  /** How many jobs are in the dead-letter queue. */
  async deadLetters(): Promise<number> {
    return (await (await this.#deadLetterQueue())?.backlog()) ?? 0;
  }

  async redrive(): Promise<number> {
    const dead = await this.#deadLetterQueue();
    if (!dead) return 0;
    let moved = 0;
    // Counted first, as a job that fails again comes back here.
    for (let left = await dead.backlog(); left > 0; left--) {
      const message = await dead.#receive();
      if (!message) break;
      const job = await Promise.resolve(message.Body)
        .then(parseJob)
        .catch(() => undefined);
      // A message that is not a job stays there, for an operator to look at.
      if (!job) continue;
      await this.send([job]);
      await dead.#delete(message);
      moved++;
    }
    return moved;
  }

  async #deadLetterQueue(): Promise<SqsQueue | undefined> {
    const { RedrivePolicy } = await this.#attributes("All");
    if (!RedrivePolicy) return undefined;
    const QueueName = JSON.parse(RedrivePolicy).deadLetterTargetArn.split(":").at(-1);
    const { QueueUrl = "" } = await this.client.send(new GetQueueUrlCommand({ QueueName }));
    return new SqsQueue(QueueUrl, this.client);
  }

  async consume(run: Run, signal: AbortSignal): Promise<void> {
    const { RedrivePolicy } = await this.#attributes("All");
    const deadLetterAfter = RedrivePolicy ? Number(JSON.parse(RedrivePolicy).maxReceiveCount) : undefined;
    const work = async () => {
      while (!signal.aborted) {
        try {
          const message = await this.#receive(signal);
          if (message) await this.#attempt(message, run, deadLetterAfter);
        } catch (error) {
          if (signal.aborted) return;
          console.error(`Cannot use the queue ${this.url}: ${messageOf(error)}`);
          await sleep(5000, undefined, { signal }).catch(() => {});
        }
      }
    };
    await Promise.all(Array.from({ length: JOBS_AT_ONCE }, work));
  }

  /**
   * Brings a job that has thrown back later, after twice as long each time. SQS counts each delivery as an attempt
   * and cannot delay one new FIFO message, so a job that must wait is by turns hidden and `replaced` with a copy.
   * The caller then deletes the message. The copy has all its attempts, and its time to expiry starts afresh.
   */
  async putBack(
    message: Message,
    attempt: number,
    last: boolean,
    error: unknown,
  ): Promise<"hidden" | "replaced"> {
    const waits = error instanceof NoRoomError;
    if (waits && (attempt > 1 || last)) {
      await this.send([JSON.parse(message.Body ?? "")]);
      return "replaced";
    }
    const delayMs = this.retry.firstDelayMs * 2 ** (waits ? WAIT_DOUBLINGS : attempt - 1);
    // SQS moves a message to the dead-letter queue only when it next comes into view.
    await this.#hide(message, last ? 0 : Math.min(900, Math.round(delayMs / 1000)));
    return "hidden";
  }

  close(): void {
    this.client.destroy();
  }

  /** A batch can succeed as a whole while some of its entries fail. */
  async #sendBatch(batch: SendMessageBatchRequestEntry[]): Promise<void> {
    let Entries = batch;
    const attempt = async () => {
      const { Failed = [] } = await this.client.send(
        new SendMessageBatchCommand({ QueueUrl: this.url, Entries }),
      );
      Entries = Entries.filter((entry) => Failed.some(({ Id }) => Id === entry.Id));
      if (Failed[0]) throw new Error(`${Failed[0].Code}: ${Failed[0].Message}`);
    };
    await pRetry(attempt, { retries: 3, minTimeout: 100 }).catch((cause) => {
      throw new Error(`Cannot send jobs to ${this.url}: ${messageOf(cause)}`, { cause });
    });
  }

  async #receive(signal?: AbortSignal): Promise<Message | undefined> {
    const command = new ReceiveMessageCommand({
      QueueUrl: this.url,
      MaxNumberOfMessages: 1,
      WaitTimeSeconds: 2,
      VisibilityTimeout: VISIBILITY_SECONDS,
      MessageSystemAttributeNames: ["ApproximateReceiveCount"],
    });
    // A poll that is cut off can still take a message and hide it, so polls are short and run to their end.
    const message = (await this.client.send(command)).Messages?.[0];
    if (!message || !signal?.aborted) return message;
    await this.#hide(message, 0);
    return undefined;
  }

  async #attempt(message: Message, run: Run, deadLetterAfter?: number): Promise<void> {
    const attempt = Number(message.Attributes?.ApproximateReceiveCount ?? 1);
    const last = attempt >= (deadLetterAfter ?? this.retry.attempts);
    const renew = () => this.#hide(message, VISIBILITY_SECONDS).catch(() => {});
    const renewal = setInterval(renew, (VISIBILITY_SECONDS * 1000) / 3);
    const running = async () => run(parseJob(message.Body), last);
    const fault = await running().then(
      () => undefined,
      (error) => ({ error }),
    );
    clearInterval(renewal);
    // SQS itself moves a failed job to the dead-letter queue, if there is one.
    const isDropped = last && deadLetterAfter === undefined && !(fault?.error instanceof NoRoomError);
    if (!fault || isDropped || (await this.putBack(message, attempt, last, fault.error)) === "replaced")
      await this.#delete(message);
  }

  #delete({ ReceiptHandle }: Message) {
    return this.client.send(new DeleteMessageCommand({ QueueUrl: this.url, ReceiptHandle }));
  }

  #hide({ ReceiptHandle }: Message, VisibilityTimeout: number) {
    return this.client.send(
      new ChangeMessageVisibilityCommand({ QueueUrl: this.url, ReceiptHandle, VisibilityTimeout }),
    );
  }

  async #attributes(...AttributeNames: QueueAttributeName[]) {
    const command = new GetQueueAttributesCommand({ QueueUrl: this.url, AttributeNames });
    const { Attributes = {} } = await this.client.send(command).catch((cause) => {
      throw new Error(`Cannot use the queue ${this.url}: ${messageOf(cause)}`, { cause });
    });
    return Attributes;
  }
}
