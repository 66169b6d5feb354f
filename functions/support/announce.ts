import { PublishCommand, SNSClient } from "@aws-sdk/client-sns";
import { headline, isNews, summaryLines } from "../../shared/fixity/summary.ts";
import type { AuditSummary } from "../../shared/model/audit-summary.ts";
import { required } from "./environment.ts";
import { report } from "./monitoring.ts";

const sns = new SNSClient({});

/** Sends one message for a whole audit, and gives the alarms their figures. */
export async function announce(summary: AuditSummary): Promise<void> {
  report({ AuditsFailing: summary.failing.length, AuditsOverdue: summary.overdue.length });
  if (!isNews(summary)) return;
  const Subject = headline(summary);
  const Message = [
    Subject,
    ...summaryLines(summary),
    '"carrel verify ID" says where a file is damaged.',
  ].join("\n");
  await sns.send(new PublishCommand({ TopicArn: required("CARREL_ALERT_TOPIC"), Subject, Message }));
}
