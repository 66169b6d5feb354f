import { PublishCommand, SNSClient } from "@aws-sdk/client-sns";
import { AUDIT_METRICS } from "../../shared/fixity/metrics.ts";
import { headline, isNews, type Summary, summaryLines } from "../../shared/fixity/summary.ts";
import { required } from "./environment.ts";

const sns = new SNSClient({});

/** Sends one message for a whole audit, and gives the alarms their figures. */
export async function announce(summary: Summary): Promise<void> {
  const topic = required("CARREL_ALERT_TOPIC");
  const { namespace, dimension, failing, overdue } = AUDIT_METRICS;
  // CloudWatch makes metrics of a log line in this form, so the worker needs no right to write them.
  const Metrics = [failing, overdue].map((Name) => ({ Name, Unit: "Count" }));
  const _aws = {
    Timestamp: Date.now(),
    CloudWatchMetrics: [{ Namespace: namespace, Dimensions: [[dimension]], Metrics }],
  };
  const figures = {
    [dimension]: topic,
    [failing]: summary.failing.length,
    [overdue]: summary.overdue.length,
  };
  process.stdout.write(`${JSON.stringify({ _aws, ...figures })}\n`);
  if (!isNews(summary)) return;
  const Subject = headline(summary);
  const Message = [
    Subject,
    ...summaryLines(summary),
    '"carrel verify ID" says where a file is damaged.',
  ].join("\n");
  await sns.send(new PublishCommand({ TopicArn: topic, Subject, Message }));
}
