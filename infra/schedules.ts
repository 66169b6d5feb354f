import { Duration } from "aws-cdk-lib";
import { Rule, RuleTargetInput, Schedule } from "aws-cdk-lib/aws-events";
import { SqsQueue } from "aws-cdk-lib/aws-events-targets";
import type { IQueue } from "aws-cdk-lib/aws-sqs";
import { Construct } from "constructs";
import { groupOf, type Job } from "../shared/jobs/job.ts";

/** Jobs that run by the clock. */
export class Schedules extends Construct {
  constructor(scope: Construct, id: string, jobs: IQueue) {
    super(scope, id);
    const every = (name: string, interval: Duration, job: Job, description: string) =>
      new Rule(this, name, {
        description,
        schedule: Schedule.rate(interval),
        targets: [
          new SqsQueue(jobs, { message: RuleTargetInput.fromObject(job), messageGroupId: groupOf(job) }),
        ],
      });
    every(
      "Sweep",
      Duration.hours(6),
      { kind: "sweep" },
      "Compares Carrel's archive, catalog and index, to make up for lost events",
    );
    every(
      "Audit",
      Duration.days(1),
      { kind: "audit" },
      "Reads the day's share of Carrel's archive against its baselines",
    );
  }
}
