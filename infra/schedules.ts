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
    const sweep: Job = { kind: "sweep" };
    new Rule(this, "Sweep", {
      description: "Compares Carrel's archive, catalog and index, to make up for lost events",
      schedule: Schedule.rate(Duration.hours(6)),
      targets: [
        new SqsQueue(jobs, { message: RuleTargetInput.fromObject(sweep), messageGroupId: groupOf(sweep) }),
      ],
    });
  }
}
