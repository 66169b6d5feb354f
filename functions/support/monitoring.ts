import { Logger } from "@aws-lambda-powertools/logger";
import { METRICS, type MetricName } from "../../shared/config/metrics.ts";
import { required } from "./environment.ts";

export const logger = new Logger({ serviceName: "carrel" });

/** CloudWatch makes metrics of a log line in this form, so no function needs the right to write them. */
export function report(figures: Partial<Record<MetricName, number>>): void {
  const { namespace, dimension } = METRICS;
  const Metrics = Object.keys(figures).map((Name) => ({ Name }));
  const _aws = {
    Timestamp: Date.now(),
    CloudWatchMetrics: [{ Namespace: namespace, Dimensions: [[dimension]], Metrics }],
  };
  process.stdout.write(`${JSON.stringify({ _aws, [dimension]: required("CARREL_STACK"), ...figures })}\n`);
}
