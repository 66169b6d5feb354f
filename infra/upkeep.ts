import { Duration, RemovalPolicy } from "aws-cdk-lib";
import { PolicyStatement } from "aws-cdk-lib/aws-iam";
import { Schedule, ScheduleExpression, ScheduleGroup, ScheduleTargetInput } from "aws-cdk-lib/aws-scheduler";
import { Universal } from "aws-cdk-lib/aws-scheduler-targets";
import { Construct } from "constructs";
import type { Alerts } from "./alerts.ts";

const INTERVAL = Duration.hours(1);

interface Call {
  service: string;
  action: string;
  input: object;
  /** The IAM action that the call needs, and on what. */
  right: string;
  resource: string;
}

/**
 * Settings that CloudFormation cannot make, or would fail the whole deployment over. Each is made every hour
 * instead, so it takes hold as soon as AWS allows it, and an alarm is raised until then.
 */
export class Upkeep extends Construct {
  readonly #group: ScheduleGroup;

  constructor(scope: Construct, id: string, alerts: Alerts) {
    super(scope, id);
    this.#group = new ScheduleGroup(this, "Group", { removalPolicy: RemovalPolicy.DESTROY });
    // Two intervals, so that the alarm does not clear between one refusal and the next.
    alerts.alarm("SettingRefused", this.#group.metricTargetErrors({ period: Duration.hours(2) }));
  }

  keep(scope: Construct, id: string, { service, action, input, right, resource }: Call): void {
    new Schedule(scope, id, {
      description: `Carrel's hourly ${action}`,
      scheduleGroup: this.#group,
      schedule: ScheduleExpression.rate(INTERVAL),
      target: new Universal({
        service,
        action,
        input: ScheduleTargetInput.fromObject(input),
        policyStatements: [new PolicyStatement({ actions: [right], resources: [resource] })],
        retryAttempts: 0,
      }),
    });
  }
}
