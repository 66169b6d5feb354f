import { Duration } from "aws-cdk-lib";
import { AlarmRule, type IAlarm } from "aws-cdk-lib/aws-cloudwatch";
import { type Alerts, total } from "./alerts.ts";
import type { Claim, Concurrency } from "./concurrency.ts";

const PERIOD = Duration.minutes(5);
/** Longer than a refused job is hidden, or the sites would be open again when it comes back. */
const PAUSE_PERIODS = 4;
/** Two a second. A page that asks for all its pictures at once stays far below. */
const MANY_REQUESTS = 600;
/** Half of the smallest Lambda quota that an account can have. */
const BUSY_INSTANCES = 5;

/** Raised while requests crowd out ingest. Neither a crowd of readers nor a throttled job is enough alone. */
export function floodAlarm(alerts: Alerts, { ingest, sites }: Concurrency): IAlarm {
  const sum = (claims: Claim[], name: string) =>
    total(
      name,
      claims.map(({ lambda }) => lambda.metric(name, { statistic: "Sum", period: PERIOD })),
    );
  const ingestRefused = alerts.part("Flood-IngestRefused", sum(ingest, "Throttles"), 0, PAUSE_PERIODS);
  // Cheap requests use up Lambda's rate limit with few instances.
  const sitesRefusing = alerts.part("Flood-SitesRefusing", sum(sites, "Throttles"), MANY_REQUESTS, 1);
  // A paused site refuses its ordinary readers too, which alone would keep the pause going.
  const sitesServed = alerts.part(
    "Flood-SitesServed",
    sum(sites, "Invocations"),
    MANY_REQUESTS,
    PAUSE_PERIODS,
  );
  // Slow downloads can hold every instance with no refusal.
  const busy = BUSY_INSTANCES * PERIOD.toMilliseconds();
  const sitesBusy = alerts.part("Flood-SitesBusy", sum(sites, "Duration"), busy, PAUSE_PERIODS);
  const underPressure = AlarmRule.anyOf(AlarmRule.allOf(sitesRefusing, sitesServed), sitesBusy);
  return alerts.composite("Flood", AlarmRule.allOf(ingestRefused, underPressure));
}
