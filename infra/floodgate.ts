import { Duration } from "aws-cdk-lib";
import type { IAlarm } from "aws-cdk-lib/aws-cloudwatch";
import { Rule, Schedule } from "aws-cdk-lib/aws-events";
import { SfnStateMachine } from "aws-cdk-lib/aws-events-targets";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import {
  Choice,
  Condition,
  DefinitionBody,
  type IChainable,
  StateMachine,
  StateMachineType,
  Succeed,
} from "aws-cdk-lib/aws-stepfunctions";
import { CallAwsService } from "aws-cdk-lib/aws-stepfunctions-tasks";
import { Construct } from "constructs";
import type { Claim } from "./concurrency.ts";
import { floodAlarm } from "./flood-alarm.ts";
import type { StackParts } from "./stack-parts.ts";

const INTERVAL = Duration.minutes(5);
/** What Lambda answers when the account's quota has no room for a share. */
const NO_ROOM = { errors: ["Lambda.InvalidParameterValueException"] };
const RETRY = { maxAttempts: 3 };
const RESERVED = "$.ReservedConcurrentExecutions";
/** In this order, as comparing a field that is absent fails the run. */
const HAS_RESERVED = Condition.and(Condition.isPresent(RESERVED), Condition.isNumeric(RESERVED));

/**
 * Keeps a flood of requests from starving ingest. It reserves each function's share of concurrency, those of ingest
 * first. Where the quota allows ingest none, it pauses the sites during a flood, by reserving nothing for them.
 *
 * It is a state machine, as a share in the template would fail to deploy under a new account's quota, and a Lambda
 * function would itself be throttled in a flood. Each run sets every share afresh, so the next mends a failed run.
 */
export class Floodgate extends Construct {
  readonly rule: Rule;

  constructor(scope: Construct, id: string, { concurrency, alerts }: StackParts) {
    super(scope, id);
    const { ingest, sites } = concurrency;
    const done = new Succeed(this, "Done");
    const open = inTurn(sites, done, (site, next) => this.#open(site, next));
    const pause = inTurn(sites, done, ({ lambda }, next) => this.#reserve("Pause", lambda, 0).next(next));
    const unprotected = this.#ifRaised(floodAlarm(alerts, concurrency), pause, open);
    const decide = inTurn(ingest, open, ({ lambda }, next) =>
      this.#call("Read", "getFunctionConcurrency", lambda).next(
        new Choice(this, `Has ${this.#nameOf(lambda)} a share`)
          .when(HAS_RESERVED, next)
          .otherwise(unprotected),
      ),
    );
    const start = inTurn(ingest, decide, ({ lambda, instances }, next) =>
      this.#reserve("Reserve", lambda, instances).addCatch(next, NO_ROOM).next(next),
    );

    const machine = new StateMachine(this, "Machine", {
      comment: "Reserves Carrel's concurrency, or pauses its sites while a flood would starve ingest",
      definitionBody: DefinitionBody.fromChainable(start),
      stateMachineType: StateMachineType.EXPRESS,
      // Shorter than the interval, so that two runs do not undo each other.
      timeout: Duration.minutes(2),
    });
    this.rule = new Rule(this, "Rule", {
      description: "Runs Carrel's floodgate",
      schedule: Schedule.rate(INTERVAL),
      targets: [new SfnStateMachine(machine, { retryAttempts: 0 })],
    });
    alerts.alarm("FloodgateFailing", machine.metricSucceeded({ period: Duration.minutes(10) }));
  }

  /** If its share is refused, a site keeps a smaller one that it has. Only a pause, which is a share of 0, is lifted. */
  #open({ lambda, instances }: Claim, next: IChainable): IChainable {
    const isPaused = Condition.and(HAS_RESERVED, Condition.numberEquals(RESERVED, 0));
    const resume = this.#call("Read", "getFunctionConcurrency", lambda).next(
      new Choice(this, `Is ${this.#nameOf(lambda)} paused`)
        .when(isPaused, this.#call("Resume", "deleteFunctionConcurrency", lambda).next(next))
        .otherwise(next),
    );
    return this.#reserve("Reserve", lambda, instances).addCatch(resume, NO_ROOM).next(next);
  }

  #ifRaised({ alarmName }: IAlarm, raised: IChainable, otherwise: IChainable): IChainable {
    const read = new CallAwsService(this, "Read the alarm", {
      service: "cloudwatch",
      action: "describeAlarms",
      parameters: { AlarmNames: [alarmName], AlarmTypes: ["CompositeAlarm"], StateValue: "ALARM" },
      // CloudWatch leaves composite alarms out of its answer under any narrower right.
      iamResources: ["*"],
    });
    read.addRetry(RETRY);
    return read.next(
      new Choice(this, "Is there a flood")
        .when(Condition.isPresent("$.CompositeAlarms[0]"), raised)
        .otherwise(otherwise),
    );
  }

  #reserve(verb: string, lambda: IFunction, ReservedConcurrentExecutions: number): CallAwsService {
    return this.#call(verb, "putFunctionConcurrency", lambda, { ReservedConcurrentExecutions });
  }

  #call(verb: string, action: string, lambda: IFunction, parameters?: object): CallAwsService {
    const call = new CallAwsService(this, `${verb} ${this.#nameOf(lambda)}`, {
      service: "lambda",
      action,
      parameters: { FunctionName: lambda.functionName, ...parameters },
      iamResources: [lambda.functionArn],
    });
    call.addRetry({ ...NO_ROOM, maxAttempts: 0 });
    call.addRetry(RETRY);
    return call;
  }

  /** Such as "Portal Streamed". Only AWS knows the function's own name. */
  #nameOf({ node }: IFunction): string {
    const between = node.scopes.slice(this.node.scopes.length - 1, -1);
    return between.map((scope) => scope.node.id).join(" ");
  }
}

function inTurn(claims: Claim[], last: IChainable, step: (claim: Claim, next: IChainable) => IChainable) {
  return claims.reduceRight((next, claim) => step(claim, next), last);
}
