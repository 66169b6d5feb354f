import { Duration, RemovalPolicy, Stack } from "aws-cdk-lib";
import { PolicyStatement, Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import type { IBucket } from "aws-cdk-lib/aws-s3";
import { Schedule, ScheduleExpression, ScheduleGroup, ScheduleTargetInput } from "aws-cdk-lib/aws-scheduler";
import { Universal } from "aws-cdk-lib/aws-scheduler-targets";
import { Construct } from "constructs";
import type { Alerts } from "./alerts.ts";

/**
 * CloudFormation cannot turn on request metrics for a bucket that it does not own. A schedule asks for them every
 * hour instead, so they begin as soon as the owner allows it, and an alarm is raised until then.
 */
export class Upkeep extends Construct {
  readonly #group: ScheduleGroup;
  readonly #role: Role;

  constructor(scope: Construct, id: string, alerts: Alerts) {
    super(scope, id);
    this.#group = new ScheduleGroup(this, "Group", { removalPolicy: RemovalPolicy.DESTROY });
    const conditions = { StringEquals: { "aws:SourceAccount": Stack.of(this).account } };
    this.#role = new Role(this, "Role", {
      assumedBy: new ServicePrincipal("scheduler.amazonaws.com", { conditions }),
    });
    // Two hours, so that the alarm does not clear between one refusal and the next.
    alerts.alarm("SettingRefused", this.#group.metricTargetErrors({ period: Duration.hours(2) }));
  }

  measure(name: string, { bucketName, bucketArn }: IBucket, Id: string, prefix: string): void {
    const action = "putBucketMetricsConfiguration";
    const MetricsConfiguration = { Id, Filter: prefix ? { Prefix: prefix } : undefined };
    const right = new PolicyStatement({ actions: ["s3:PutMetricsConfiguration"], resources: [bucketArn] });
    const schedule = new Schedule(this, name, {
      description: `Carrel's hourly ${action}`,
      scheduleGroup: this.#group,
      schedule: ScheduleExpression.rate(Duration.hours(1)),
      target: new Universal({
        service: "s3",
        action,
        input: ScheduleTargetInput.fromObject({ Bucket: bucketName, Id, MetricsConfiguration }),
        policyStatements: [right],
        role: this.#role,
        retryAttempts: 0,
      }),
    });
    // The schedule first runs as soon as it exists, so the role's policy must be there before it.
    schedule.node.addDependency(this.#role);
  }
}
