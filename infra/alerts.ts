import { Stack } from "aws-cdk-lib";
import {
  Alarm,
  type AlarmProps,
  AlarmStatusWidget,
  AlarmWidget,
  ComparisonOperator,
  CompositeAlarm,
  Dashboard,
  GraphWidget,
  type IAlarm,
  type IAlarmRule,
  type IMetric,
  MathExpression,
  Metric,
  type MetricOptions,
  Row,
  TreatMissingData,
} from "aws-cdk-lib/aws-cloudwatch";
import { SnsAction } from "aws-cdk-lib/aws-cloudwatch-actions";
import { ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { type ITopic, Topic } from "aws-cdk-lib/aws-sns";
import { EmailSubscription } from "aws-cdk-lib/aws-sns-subscriptions";
import { Construct } from "constructs";
import { METRICS, type MetricName } from "../shared/config/metrics.ts";
import { ALARMS, type AlarmName, type AlarmRule } from "./alarms.ts";

/** The topic that operators subscribe to, the alarms that post to it, and the dashboard that shows them. */
export class Alerts extends Construct {
  readonly topic: ITopic;

  /** One row, which wraps, as a widget added by itself would get a line of its own. */
  readonly #widgets = new Row();

  constructor(scope: Construct, id: string, email?: string) {
    super(scope, id);
    this.topic = new Topic(this, "Topic", { displayName: "Carrel", enforceSSL: true });
    if (email) this.topic.addSubscription(new EmailSubscription(email));
    // A policy of our own replaces the default one, which let this account's alarms publish.
    this.topic.grantPublish(
      new ServicePrincipal("cloudwatch.amazonaws.com", {
        conditions: { StringEquals: { "aws:SourceAccount": this.topic.env.account } },
      }),
    );
    new Dashboard(this, "Dashboard", { dashboardName: Stack.of(this).stackName }).addWidgets(this.#widgets);
  }

  /** A figure that Carrel's own functions report. */
  metric(metricName: MetricName, options?: MetricOptions): Metric {
    const { namespace, dimension } = METRICS;
    const dimensionsMap = { [dimension]: Stack.of(this).stackName };
    return new Metric({ namespace, metricName, dimensionsMap, statistic: "Sum", ...options });
  }

  /** `threshold` is for an alarm whose threshold depends on the settings. */
  alarm(name: AlarmName, metric: IMetric, threshold?: number): void {
    const { meaning: _, ...rule }: AlarmRule = ALARMS[name];
    const props = { ...rule, threshold: threshold ?? rule.threshold ?? 0, alarmDescription: describe(name) };
    this.#watch(name, { metric, ...props }).addAlarmAction(new SnsAction(this.topic));
  }

  /** A part of a composite alarm, which notifies nobody. It is raised while any of the last `periods` was above. */
  part(name: `${AlarmName}-${string}`, metric: IMetric, threshold: number, periods: number): IAlarm {
    return this.#watch(name, { metric, threshold, evaluationPeriods: periods, datapointsToAlarm: 1 });
  }

  composite(name: AlarmName, alarmRule: IAlarmRule): IAlarm {
    const alarm = new CompositeAlarm(this, name, {
      compositeAlarmName: this.#fullName(name),
      alarmDescription: describe(name),
      alarmRule,
    });
    alarm.addAlarmAction(new SnsAction(this.topic));
    this.#widgets.addWidget(new AlarmStatusWidget({ title: name, alarms: [alarm], height: 6 }));
    return alarm;
  }

  #watch(name: string, props: Partial<AlarmProps> & Pick<AlarmProps, "metric" | "threshold">): Alarm {
    const alarm = new Alarm(this, name, {
      alarmName: this.#fullName(name),
      comparisonOperator: ComparisonOperator.GREATER_THAN_THRESHOLD,
      evaluationPeriods: 1,
      treatMissingData: TreatMissingData.NOT_BREACHING,
      ...props,
    });
    this.#widgets.addWidget(new AlarmWidget({ title: name, alarm }));
    return alarm;
  }

  #fullName(name: string): string {
    return `${Stack.of(this).stackName}-${name}`;
  }

  graph(title: string, ...left: IMetric[]): void {
    this.#widgets.addWidget(new GraphWidget({ title, left }));
  }
}

function describe(name: AlarmName): string {
  return `${ALARMS[name].meaning}. See ${name} in docs/operations.md.`;
}

/** The sum of metrics, each of which may have nothing to report. */
export function total(label: string, metrics: IMetric[]): IMetric {
  const usingMetrics = Object.fromEntries(metrics.map((metric, n) => [`m${n}`, metric]));
  const expression = metrics.map((_, n) => `FILL(m${n}, 0)`).join(" + ");
  return new MathExpression({ label, expression, usingMetrics });
}
