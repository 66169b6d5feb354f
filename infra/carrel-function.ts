import { RemovalPolicy } from "aws-cdk-lib";
import { Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import {
  Architecture,
  Code,
  type FunctionProps,
  Function as LambdaFunction,
  LoggingFormat,
  Runtime,
} from "aws-cdk-lib/aws-lambda";
import { LogGroup, RetentionDays } from "aws-cdk-lib/aws-logs";
import type { Construct } from "constructs";
import { builtFile } from "../shared/base/assets.ts";

export type FunctionName = "intake" | "worker" | "portal" | "replay" | "workroom" | "staff-replay";

/** A function from its prebuilt package. Its role starts with no right but to write its own log. */
export function carrelFunction(
  scope: Construct,
  name: FunctionName,
  options: Partial<FunctionProps>,
): LambdaFunction {
  const role =
    options.role ?? new Role(scope, "Role", { assumedBy: new ServicePrincipal("lambda.amazonaws.com") });
  const logGroup = new LogGroup(scope, "Log", {
    retention: RetentionDays.THREE_MONTHS,
    removalPolicy: RemovalPolicy.DESTROY,
  });
  logGroup.grantWrite(role);
  return new LambdaFunction(scope, "Function", {
    description: `Carrel's ${name}`,
    code: Code.fromAsset(builtFile(`functions/${name}`)),
    handler: "dist/index.handler",
    runtime: Runtime.NODEJS_24_X,
    architecture: Architecture.ARM_64,
    role,
    logGroup,
    loggingFormat: LoggingFormat.JSON,
    ...options,
  });
}
