import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  ListMultipartUploadsCommand,
  type S3Client,
  UploadPartCommand,
} from "@aws-sdk/client-s3";
import { getSignedUrl } from "@aws-sdk/s3-request-presigner";
import { type Upload, UploadLostError, type UploadParts } from "./object-store.ts";

interface Bucket {
  client: S3Client;
  at(key: string): { Bucket: string; Key: string };
  has(key: string): Promise<boolean>;
  explain(cause: unknown, key: string): Error;
}

/** S3's multipart uploads. */
export function s3Parts({ client, at, has, explain }: Bucket): UploadParts {
  const of = ({ key, id }: Upload) => ({ ...at(key), UploadId: id });
  const failed = (key: string) => (cause: Error) => {
    throw ["NoSuchUpload", "InvalidPart"].includes(cause.name)
      ? new UploadLostError(key)
      : explain(cause, key);
  };
  const abort = async (upload: Upload) => {
    await client.send(new AbortMultipartUploadCommand(of(upload))).catch((cause: Error) => {
      if (cause.name !== "NoSuchUpload") throw explain(cause, upload.key);
    });
  };
  return {
    abort,
    signedUrl: (upload, PartNumber, expiresIn) =>
      getSignedUrl(client, new UploadPartCommand({ ...of(upload), PartNumber }), { expiresIn }),
    async abortAll(key) {
      const { Bucket, Key } = at(key);
      const command = new ListMultipartUploadsCommand({ Bucket, Prefix: Key });
      const { Uploads = [] } = await client.send(command).catch(failed(key));
      for (const upload of Uploads) if (upload.Key === Key) await abort({ key, id: upload.UploadId ?? "" });
    },
    async begin(key) {
      const command = new CreateMultipartUploadCommand(at(key));
      return { key, id: (await client.send(command).catch(failed(key))).UploadId ?? "" };
    },
    async put(upload, { number, bytes }) {
      const command = new UploadPartCommand({ ...of(upload), PartNumber: number, Body: bytes });
      return (await client.send(command).catch(failed(upload.key))).ETag ?? "";
    },
    async complete(upload, tags) {
      const MultipartUpload = { Parts: tags.map((ETag, i) => ({ ETag, PartNumber: i + 1 })) };
      const command = new CompleteMultipartUploadCommand({
        ...of(upload),
        MultipartUpload,
        IfNoneMatch: "*",
      });
      const taken = (cause: Error) => cause.name !== "PreconditionFailed" && failed(upload.key)(cause);
      // Some servers ignore `IfNoneMatch`.
      const added = !(await has(upload.key)) && (await client.send(command).then(() => true, taken));
      if (!added) await abort(upload);
      return added;
    },
  };
}
