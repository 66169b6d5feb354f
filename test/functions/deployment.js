import { execFile } from "node:child_process";
import { tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { DeleteObjectCommand, PutBucketCorsCommand, PutObjectCommand } from "@aws-sdk/client-s3";
import { DeleteMessageCommand, ReceiveMessageCommand } from "@aws-sdk/client-sqs";
import { builtFile } from "../../shared/assets.ts";
import { Catalog } from "../../shared/catalog/catalog.ts";
import { randomId } from "../../shared/ids.ts";
import { S3Store } from "../../shared/storage/s3-store.ts";
import { FUNCTIONS, matches, synthesise } from "../infra/synthesised.js";
import { testBucket } from "../support/buckets.js";
import { OPENSEARCH_URL, S3_URL } from "../support/needs.js";
import { testSqs } from "../support/sqs.js";
import { sampleEvent, startLambda } from "./lambda.js";
import { requestedRight } from "./requested-right.js";
import { distribution, parameterStore, recorder, secretStore, topic } from "./stand-ins.js";

/** The sample event "intake-upload" or "intake-delete", for another key. */
export function archiveEvent(sample, key) {
  const event = sampleEvent(sample);
  const body = JSON.parse(event.Records[0].body);
  body.detail.object.key = key;
  event.Records[0].body = JSON.stringify(body);
  return event;
}

/** Takes the next job from a queue, as the event that Lambda would make of it. */
export async function receiveJob(client, QueueUrl) {
  const command = new ReceiveMessageCommand({ QueueUrl, MessageSystemAttributeNames: ["All"] });
  const [message] = (await client.send(command)).Messages ?? [];
  if (!message) return undefined;
  const event = sampleEvent("worker-ingest");
  const { MessageId: messageId, ReceiptHandle: receiptHandle, Body: body, Attributes: attributes } = message;
  Object.assign(event.Records[0], { messageId, receiptHandle, body, attributes });
  const done = () => client.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle: receiptHandle }));
  return { job: JSON.parse(body), event, done };
}

/** The bundled functions with the template's environment, on the test servers. Tests deliver the events. */
export async function deploy(settings, { logins = {} } = {}) {
  const stack = synthesise({ settings });
  const [archive, state] = await Promise.all([0, 1].map(() => testBucket({ versioned: true })));
  for (const [id, { client, name }] of Object.entries({ StorageArchive: archive, StorageState: state })) {
    const [{ ExposedHeaders, MaxAge, ...cors }] =
      stack.resources("S3::Bucket")[id].CorsConfiguration.CorsRules;
    const CORSRules = [{ ...cors, ExposeHeaders: ExposedHeaders, MaxAgeSeconds: MaxAge }];
    await client.send(new PutBucketCorsCommand({ Bucket: name, CORSConfiguration: { CORSRules } }));
  }

  const sqs = await testSqs();
  const sqsClient = sqs.client();
  const queueUrl = await sqs.createQueue({ VisibilityTimeout: "900" });
  const lambdas = {};
  const starters = {};
  const distributions = stack.resources("CloudFront::Distribution");
  const route = (site) => (event) => {
    const { CacheBehaviors, DefaultCacheBehavior } = distributions[`${site}Distribution`].DistributionConfig;
    const { TargetOriginId: buffered } = DefaultCacheBehavior;
    const behaviour = CacheBehaviors.find(({ PathPattern }) => matches(PathPattern, event.rawPath));
    const name =
      site.toLowerCase() + (behaviour && behaviour.TargetOriginId !== buffered ? ", streamed" : "");
    lambdas[name] ??= starters[name]();
    return lambdas[name].invoke(event);
  };
  const portal = await distribution("127.0.0.1", route("Portal"));
  const replay = await distribution("localhost", route("Replay"));
  const parameters = new Map();
  const ssm = await parameterStore(parameters);
  const messages = [];
  const [sns, secrets] = await Promise.all([topic(messages), secretStore(logins)]);
  const servers = [portal, replay, ssm, sns, secrets];

  const values = { StorageArchive: archive.name, StorageState: state.name, JobsQueue: queueUrl };
  const local = { CARREL_OPENSEARCH_URL: OPENSEARCH_URL, CARREL_INDEX_PREFIX: `carrel-test-${randomId()}` };
  const [{ Name, Value }] = Object.values(stack.resources("SSM::Parameter", values));
  const described = JSON.parse(Value);
  const env = { ...described.env, ...local };
  parameters.set(Name, JSON.stringify({ ...described, env, portalUrl: portal.url, replayUrl: replay.url }));

  const calls = [];
  const s3Urls = {};
  const serviceEnv = { ...sqs.env, AWS_ENDPOINT_URL_SSM: ssm.url };
  for (const name of FUNCTIONS) {
    const through = async (service, url) => {
      servers.push(await recorder(url, (call) => calls.push({ name, service, ...call })));
      return servers.at(-1).url;
    };
    const own = {
      ...local,
      CARREL_OPENSEARCH_URL: await through("es", OPENSEARCH_URL),
      // A URL that a function signs leads here too, so a browser's read is checked against the signer's rights.
      AWS_ENDPOINT_URL_S3: await through("s3", S3_URL),
      AWS_ENDPOINT_URL_SQS: await through("sqs", sqs.endpoint),
      AWS_ENDPOINT_URL_SSM: await through("ssm", ssm.url),
      AWS_ENDPOINT_URL_SNS: await through("sns", sns.url),
      AWS_ENDPOINT_URL_SECRETS_MANAGER: await through("secretsmanager", secrets.url),
    };
    s3Urls[name] = own.AWS_ENDPOINT_URL_S3;
    for (const variant of [name, `${name}, streamed`]) {
      starters[variant] = () => startLambda(name, stack.lambda(variant, values), own);
    }
    lambdas[name] = starters[name]();
  }

  async function invoke(name, event, options) {
    const { batchItemFailures } = await lambdas[name].invoke(event, options);
    if (batchItemFailures.length > 0) throw new Error(`${name} failed:\n${lambdas[name].log().slice(-3000)}`);
  }
  const nextJob = () => receiveJob(sqsClient, queueUrl);
  async function settle(options) {
    const jobs = [];
    for (let next = await nextJob(); next; next = await nextJob()) {
      const before = calls.length;
      await invoke("worker", next.event, options);
      await next.done();
      jobs.push({ ...next.job, calls: calls.slice(before) });
    }
    return jobs;
  }
  async function dropIndexes() {
    const found = await fetch(`${OPENSEARCH_URL}/${local.CARREL_INDEX_PREFIX}*`, { method: "DELETE" });
    if (!found.ok) throw new Error(await found.text());
  }
  const catalog = new Catalog(new S3Store(state.client, state.name, "catalog/"));
  /** Each distinct right that a function has asked for: its name, the action, the resource, the context. */
  function rights() {
    const asked = calls
      // A browser's preflight is not signed.
      .filter(({ method }) => method !== "OPTIONS")
      .map((call) => [call.name, ...requestedRight(call, values)]);
    return [...new Map(asked.map((right) => [JSON.stringify(right), right])).values()];
  }

  return {
    ...{ messages, rights, s3Urls },
    refused: () => rights().filter((right) => !stack.allows(...right)),
    ...{ stack, lambdas, calls, catalog, parameters, serviceEnv, invoke, nextJob, settle, dropIndexes },
    buckets: { archive: archive.name, state: state.name },
    portalUrl: portal.url,
    replayUrl: replay.url,
    put: (Key, Body) => archive.client.send(new PutObjectCommand({ Bucket: archive.name, Key, Body })),
    remove: (Key) => archive.client.send(new DeleteObjectCommand({ Bucket: archive.name, Key })),
    deliver: (sample, key) => invoke("intake", archiveEvent(sample, key)),
    publish: (collection) =>
      catalog.record({ kind: "set-collection", collection, fields: { access: "public" } }, "test"),
    search: async (q) => (await fetch(`${portal.url}/api/search?${new URLSearchParams({ q })}`)).json(),
    /** Runs the command line with --stack, and meanwhile the jobs that it waits for. */
    async carrel(...args) {
      const options = { cwd: tmpdir(), env: { ...process.env, ...serviceEnv } };
      const running = promisify(execFile)(
        process.execPath,
        [builtFile("carrel.js"), ...args, "--stack", "Library"],
        options,
      );
      while (!(await Promise.race([running.catch(() => true), sleep(200)]))) await settle();
      return running;
    },
    /** A cold start. */
    async restart(name) {
      await lambdas[name].stop();
      lambdas[name] = starters[name]();
    },
    async close() {
      await Promise.all(Object.values(lambdas).map((lambda) => lambda.stop()));
      for (const server of servers) server.close();
      sqsClient.destroy();
      await Promise.all([sqs.close(), archive.remove(), state.remove(), dropIndexes()]);
    },
  };
}
