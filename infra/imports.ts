import { SecretValue } from "aws-cdk-lib";
import type { Function as LambdaFunction } from "aws-cdk-lib/aws-lambda";
import { type ISecret, Secret } from "aws-cdk-lib/aws-secretsmanager";
import { Construct } from "constructs";
import { grantReadSecret } from "./grants.ts";
import type { StackParts } from "./stack-parts.ts";

/** What a stack gains when its settings name sources to sync from. */
export class Imports extends Construct {
  readonly secret: ISecret;

  constructor(scope: Construct, id: string, { storage, alerts }: StackParts, worker: LambdaFunction) {
    super(scope, id);
    // Empty, for the operator to fill. A later deployment leaves the value alone, as the template's does not change.
    this.secret = new Secret(this, "Logins", {
      description: "The logins of Carrel's sync sources",
      secretStringValue: SecretValue.unsafePlainText("{}"),
    });
    worker.addEnvironment("CARREL_SYNC_SECRET", this.secret.secretArn);
    grantReadSecret(worker, this.secret.secretArn);
    storage.grantAddOriginals(worker);
    storage.grantFindUploads(worker);
    alerts.alarm("SyncsFailing", alerts.metric("SyncsFailing", { statistic: "Maximum" }));
  }
}
