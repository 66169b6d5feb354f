import {
  GetBucketNotificationConfigurationCommand,
  GetBucketVersioningCommand,
  type S3Client,
} from "@aws-sdk/client-s3";
import { fault, type Outcome, ok } from "./finding.ts";

export async function checkVersioning(s3: S3Client, Bucket: string): Promise<Outcome> {
  const { Status } = await s3.send(new GetBucketVersioningCommand({ Bucket })).catch((cause) => {
    throw cause.$metadata?.httpStatusCode === 404 ? new Error(`The bucket ${Bucket} does not exist`) : cause;
  });
  if (Status === "Enabled") return ok(`${Bucket} keeps old versions`);
  return fault(
    `${Bucket} keeps no old versions, so what is overwritten or deleted is gone`,
    `Run "aws s3api put-bucket-versioning --bucket ${Bucket} --versioning-configuration Status=Enabled".`,
  );
}

export async function checkEvents(s3: S3Client, Bucket: string): Promise<Outcome> {
  const { EventBridgeConfiguration } = await s3.send(
    new GetBucketNotificationConfigurationCommand({ Bucket }),
  );
  if (EventBridgeConfiguration) return ok(`${Bucket} sends its events to EventBridge`);
  return fault(
    `${Bucket} sends no events to EventBridge, so an upload waits for the next sweep`,
    "In the S3 console, turn on Amazon EventBridge under the bucket's Properties.",
  );
}
