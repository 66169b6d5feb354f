import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Parts } from "../shared/crawls/carrel.ts";
import type { Crawl } from "../shared/model/crawl.ts";
import { curator } from "./session.ts";

/**
 * Deletes a removed crawl's file, with the rights of whoever runs the command.
 * It is here, and not in a store, so that no function or server holds code that could.
 */
export async function destroyOriginal(
  { archive, catalog }: Parts<"archive" | "catalog">,
  { id, source }: Crawl,
): Promise<void> {
  const { key, tag } = source;
  const [object, holder] = await Promise.all([archive.head(key), catalog.crawlAt(key)]);
  if (holder?.id !== id || (object && object.tag !== tag))
    throw new Error(
      `${key} now holds another file than that of crawl ${id}, so nothing was destroyed there.`,
    );
  if (archive.onDisk) await rm(join(archive.location, key), { force: true });
  else await deleteVersions(archive.location + key);
  await catalog.record({ kind: "request", what: "destroy", subject: key }, curator());
}

async function deleteVersions(address: string): Promise<void> {
  const { DeleteObjectCommand, ListObjectVersionsCommand } = await import("@aws-sdk/client-s3");
  const client = (await import("../shared/storage/s3-client.ts")).s3Client();
  const [, Bucket, Key] = /^s3:\/\/([^/]+)\/(.+)$/s.exec(address) ?? [];
  try {
    for (;;) {
      // The key itself sorts before the others that begin with it.
      const page = await client.send(new ListObjectVersionsCommand({ Bucket, Prefix: Key }));
      const own = [...(page.Versions ?? []), ...(page.DeleteMarkers ?? [])].filter((one) => one.Key === Key);
      // Oldest first, so that an earlier version never becomes the present one and is indexed.
      own.sort((a, b) => Number(a.IsLatest) - Number(b.IsLatest));
      for (const { VersionId } of own) await client.send(new DeleteObjectCommand({ Bucket, Key, VersionId }));
      if (own.length === 0 || !page.IsTruncated) return;
    }
  } catch (cause) {
    throw new Error(`The crawl is removed, but ${address} was not destroyed: ${(cause as Error).message}`, {
      cause,
    });
  } finally {
    client.destroy();
  }
}
