import { Duration } from "aws-cdk-lib";
import { ComparisonOperator, Metric, TreatMissingData } from "aws-cdk-lib/aws-cloudwatch";
import { SnsAction } from "aws-cdk-lib/aws-cloudwatch-actions";
import { ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { type ITopic, Topic } from "aws-cdk-lib/aws-sns";
import { Construct } from "constructs";
import { AUDIT_METRICS } from "../shared/fixity/metrics.ts";

/** The topic that operators subscribe to, and the alarms that post to it. */
export class Alerts extends Construct {
  readonly topic: ITopic;

  constructor(scope: Construct, id: string) {
    super(scope, id);
    this.topic = new Topic(this, "Topic", { displayName: "Carrel", enforceSSL: true });
    this.#alarm(
      AUDIT_METRICS.failing,
      "A file is modified, missing, unreadable or arrived faulty",
      1,
      TreatMissingData.IGNORE,
    );
    // No figure for two days means that the schedule itself has stopped.
    this.#alarm(
      AUDIT_METRICS.overdue,
      "A file's audit is overdue, or no daily audit has ended",
      2,
      TreatMissingData.BREACHING,
    );
    // A policy of our own replaces the default one, which let this account's alarms publish.
    this.topic.grantPublish(
      new ServicePrincipal("cloudwatch.amazonaws.com", {
        conditions: { StringEquals: { "aws:SourceAccount": this.topic.env.account } },
      }),
    );
  }

  #alarm(metricName: string, meaning: string, days: number, treatMissingData: TreatMissingData): void {
    const { namespace, dimension } = AUDIT_METRICS;
    const dimensionsMap = { [dimension]: this.topic.topicArn };
    new Metric({ namespace, metricName, dimensionsMap, period: Duration.days(1), statistic: "Maximum" })
      .createAlarm(this, metricName, {
        alarmDescription: `${meaning}. Run "carrel status", and see docs/fixity.md.`,
        threshold: 0,
        comparisonOperator: ComparisonOperator.GREATER_THAN_THRESHOLD,
        evaluationPeriods: days,
        treatMissingData,
      })
      .addAlarmAction(new SnsAction(this.topic));
  }
}
