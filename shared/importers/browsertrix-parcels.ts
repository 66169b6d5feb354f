import { CodedError } from "../base/errors.ts";
import { hashOf } from "../base/ids.ts";
import { msg } from "../base/messages.ts";
import type { BrowsertrixSource } from "../config/sources.ts";
import type { Carrel } from "../crawls/carrel.ts";
import { isArchiveKey } from "../model/archive-key.ts";
import type { Origin } from "../model/origin.ts";
import type { BrowsertrixApi, Resource } from "../remote/browsertrix-api.ts";
import { extentOf } from "../remote/download.ts";
import { presignedFile } from "../remote/presigned.ts";
import { probe, tagOf } from "../remote/probe.ts";
import { verbatim } from "./checked-bytes.ts";
import { copyId } from "./needed-copies.ts";
import { type Parcel, safeName, type Taking } from "./offer.ts";

export interface Context {
  carrel: Carrel;
  api: BrowsertrixApi;
  source: BrowsertrixSource;
}

interface Place {
  route: string;
  into: string;
  origin: Origin;
}

export function fileId(
  { host }: BrowsertrixSource,
  crawl: string | undefined,
  { name, hash }: Resource,
): string {
  return hashOf([host, crawl, name, hash]);
}

/** One for each file that is not taken. */
export async function parcelsOf(
  { carrel, api, source }: Context,
  all: Resource[],
  { route, into, origin }: Place,
  taking: Taking,
): Promise<Parcel[]> {
  const parcels: Parcel[] = [];
  for (const resource of all.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
    const { hash, size } = resource;
    const id = await copyId(
      carrel,
      { file: fileId(source, origin.crawl, resource), into, neededBy: origin.neededBy },
      taking,
    );
    if (!id || (await taking.isTaken(id))) continue;
    const safe = safeName(resource.name);
    const name = isArchiveKey(safe) ? safe : `${safe}.wacz`;
    if (!/^[0-9a-f]{64}$/.test(hash)) throw new CodedError(msg("no-sha256", { name }));
    const file = { route, name: resource.name, hash };
    const { get } = presignedFile(carrel.upstream, () => api.locate(file), api.presigned(resource));
    const write = verbatim({ name, size, checksums: { sha256: hash } }, get);
    const link: Parcel["link"] = async () => {
      const probed = await probe(get);
      if (extentOf(probed).size !== size) throw new CodedError(msg("size-not-as-stated", { name }));
      return { size, tag: tagOf(probed), to: { host: source.host, file } };
    };
    parcels.push({
      files: [id],
      collection: into,
      name,
      size,
      sha256: hash,
      origin,
      write,
      ...(source.stream && { link }),
    });
  }
  return parcels;
}
