import { Grant, type IGrantable } from "aws-cdk-lib/aws-iam";

export function allow(
  grantee: IGrantable,
  actions: string[],
  resourceArns: string[],
  conditions?: Record<string, Record<string, string>>,
): void {
  Grant.addToPrincipal({ grantee, actions, resourceArns, conditions });
}

/** `Secret.grantRead` would add a right that no function uses. */
export function grantReadSecret(grantee: IGrantable, arn: string): void {
  allow(grantee, ["secretsmanager:GetSecretValue"], [arn]);
}
