import { existsSync, realpathSync, statSync } from "node:fs";
import { openBucket } from "../../shared/app/open.ts";
import { BadInputError } from "../../shared/base/errors.ts";
import type { RangeSource } from "../../shared/formats/range-source.ts";
import { openFile } from "../indexing/inputs.ts";
import { openInstallation } from "../session.ts";

/** The bytes that an argument names. The installation is opened only for what may be a crawl's id. */
export async function sourceOf(name: string): Promise<RangeSource> {
  const refusal = (cause: string) => new BadInputError(cause, { archive: name });
  const [, bucket, key] = /^s3:\/\/([^/]+)\/(.+)$/s.exec(name) ?? [];
  if (bucket && key) {
    const store = await openBucket(bucket);
    const object = await store.head(key);
    if (!object) throw refusal("There is no such object");
    return { ...store.open(object), name };
  }
  if (existsSync(name)) {
    if (!statSync(name).isFile()) throw refusal("This is not an ordinary file");
    // Resolved by the system, as `link/../a.warc` is not what its text suggests.
    const file = await openFile(realpathSync.native(name));
    if (!file) throw refusal("There is no such file");
    return { ...file, name };
  }
  if (!/^\w+$/.test(name)) throw refusal("There is no such file");
  const { catalog, archive } = await openInstallation();
  const crawl = await catalog.crawl(name);
  if (!crawl) throw refusal("There is no such file or crawl");
  if (crawl.status === "missing") throw refusal("The crawl's file is no longer in the archive");
  return { ...archive.open(crawl.source), name: crawl.source.key };
}
