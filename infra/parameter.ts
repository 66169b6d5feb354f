import { Stack } from "aws-cdk-lib";
import type { IFunction } from "aws-cdk-lib/aws-lambda";
import { ParameterTier, StringParameter } from "aws-cdk-lib/aws-ssm";
import type { Construct } from "constructs";
import { parameterOf } from "../shared/config/stack-parameter.ts";
import { allow } from "./grants.ts";

/** Writes what `readStack` reads. */
export function describeStack(scope: Construct, description: object): void {
  const stack = Stack.of(scope);
  new StringParameter(scope, "Parameter", {
    parameterName: parameterOf(stack.stackName),
    simpleName: false,
    description: "Where this Carrel's parts are. Its sites and its command line read this.",
    // The free tier for as long as the value is within its 4 KB.
    tier: ParameterTier.INTELLIGENT_TIERING,
    stringValue: stack.toJsonString(description),
  });
}

/** By name: the parameter holds the sites' addresses, so a reference to it would be a dependency cycle. */
export function grantReadParameter(lambda: IFunction): void {
  const stack = Stack.of(lambda);
  const arn = stack.formatArn({ service: "ssm", resource: `parameter${parameterOf(stack.stackName)}` });
  allow(lambda, ["ssm:GetParameter"], [arn]);
}
