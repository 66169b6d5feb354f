import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { openBucket } from "../../shared/app/open.ts";
import { BadInputError } from "../../shared/base/errors.ts";
import type { RangeSource } from "../../shared/formats/range-source.ts";
import { FolderStore } from "../../shared/storage/folder-store.ts";
import type { ArchiveStore } from "../../shared/storage/object-store.ts";
import { openInstallation } from "../session.ts";

/** The bytes that an argument names. The installation is opened only for what may be a crawl's id. */
export async function sourceOf(name: string): Promise<RangeSource> {
  const [, bucket, key] = /^s3:\/\/([^/]+)\/(.+)$/s.exec(name) ?? [];
  if (bucket && key) return opened(await openBucket(bucket), key, name, "There is no such object");
  if (existsSync(name)) {
    if (!statSync(name).isFile()) throw new BadInputError("This is not an ordinary file", { archive: name });
    // Resolved by the system, as `link/../a.warc` is not what its text suggests.
    const path = realpathSync.native(name);
    return opened(new FolderStore(dirname(path)), basename(path), name, "There is no such file");
  }
  if (!/^\w+$/.test(name)) throw new BadInputError("There is no such file", { archive: name });
  const { catalog, archive } = await openInstallation();
  const crawl = await catalog.crawl(name);
  if (!crawl) throw new BadInputError("There is no such file or crawl", { archive: name });
  if (crawl.status === "missing")
    throw new BadInputError("The crawl's file is no longer in the archive", { archive: name });
  return { ...archive.open(crawl.source), name: crawl.source.key };
}

async function opened(store: ArchiveStore, key: string, name: string, ifAbsent: string) {
  const object = await store.head(key);
  if (!object) throw new BadInputError(ifAbsent, { archive: name });
  return { ...store.open(object), name };
}
