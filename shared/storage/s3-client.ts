import { S3Client, type S3ClientConfig } from "@aws-sdk/client-s3";

/** A client for S3 or a compatible server, set up by AWS's own variables. */
export function s3Client(config: S3ClientConfig = {}): S3Client {
  return new S3Client({
    // Other servers rarely have a host name for each bucket.
    forcePathStyle: Boolean(
      config.endpoint || process.env.AWS_ENDPOINT_URL_S3 || process.env.AWS_ENDPOINT_URL,
    ),
    // Many of them refuse trailing checksums, or send a whole object's checksum with a range of it.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    maxAttempts: 6,
    requestHandler: { connectionTimeout: 30_000, socketTimeout: 120_000 },
    ...config,
  });
}
