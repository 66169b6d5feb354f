import type { GetObjectCommandInput, GetObjectCommandOutput, S3Client } from "@aws-sdk/client-s3";

/** Counts the bytes that a client gets from a bucket. The returned function gives the count and resets it. */
export function readMeter(client: S3Client, bucket: string): () => number {
  let bytes = 0;
  client.middlewareStack.add(
    (next, { commandName }) =>
      async (args) => {
        const result = await next(args);
        if (commandName === "GetObjectCommand" && (args.input as GetObjectCommandInput).Bucket === bucket) {
          bytes += (result.output as GetObjectCommandOutput).ContentLength ?? 0;
        }
        return result;
      },
    { step: "initialize" },
  );
  return () => {
    const taken = bytes;
    bytes = 0;
    return taken;
  };
}
