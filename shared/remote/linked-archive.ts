import type { Readable } from "node:stream";
import { LRUCache } from "lru-cache";
import { ObjectChangedError } from "../base/errors.ts";
import { toArray } from "../base/iterables.ts";
import { msg } from "../base/messages.ts";
import type { RangeSource } from "../formats/range-source.ts";
import { isLinkKey } from "../model/link-key.ts";
import type { StoredObject } from "../model/stored-object.ts";
import type { ArchiveStore, ObjectState, UploadParts } from "../storage/object-store.ts";
import { BrowsertrixApi, needsLogin } from "./browsertrix-api.ts";
import { refuseUnchosenHost } from "./chosen-hosts.ts";
import { download, extentOf, type Getter, probe, tagOf } from "./download.ts";
import { request, StatusError } from "./http.ts";
import { allLinks, type Link, readLink } from "./link.ts";
import { presignedFile, type RemoteFile } from "./presigned.ts";
import { sharedUrl } from "./shared-urls.ts";
import type { RemoteParts } from "./upstream.ts";

const isGone = (error: unknown) => error instanceof StatusError && [404, 410].includes(error.status);

/** A store's objects and the catalog's links as one archive, so that ingest, audits and replay treat them alike. */
export class LinkedArchive implements ArchiveStore {
  readonly location: string;
  readonly onDisk?: boolean;
  readonly parts: UploadParts;

  /** Each client keeps its token, so that reading many files takes one login. */
  readonly #apis = new LRUCache<string, BrowsertrixApi>({
    max: 10,
    ttl: 600_000,
    memoMethod: (host) => new BrowsertrixApi(this.remote, host),
  });
  readonly #remotes = new LRUCache<string, RemoteFile>({
    max: 500,
    ttl: 60_000,
    ignoreFetchAbort: true,
    fetchMethod: async (key) => {
      const link = await readLink(this.remote.catalog, key);
      return link && this.#fileOf(link);
    },
  });

  constructor(
    private readonly store: ArchiveStore,
    private readonly remote: RemoteParts,
  ) {
    this.location = store.location;
    this.onDisk = store.onDisk;
    this.parts = store.parts;
  }

  async head(key: string): Promise<ObjectState | undefined> {
    const remote = await this.#remoteAt(key);
    if (!remote) return this.store.head(key);
    try {
      const reply = await probe(remote.get);
      return { key, size: extentOf(reply).size ?? 0, tag: tagOf(reply) };
    } catch (error) {
      if (isGone(error)) return undefined;
      throw error;
    }
  }

  /** Gives each link as it was last seen: a sweep must not ask other people's hosts every minute. */
  async *list(prefix: string): AsyncIterable<StoredObject> {
    const { catalog } = this.remote;
    yield* this.store.list(prefix);
    for (const link of await allLinks(catalog)) {
      if (!link.key.startsWith(prefix)) continue;
      const crawl = await catalog.crawlAt(link.key);
      const { key, size, tag } = crawl?.source ?? link;
      if (crawl?.status !== "missing") yield { key, size, tag };
    }
  }

  open(object: StoredObject): RangeSource {
    if (!isLinkKey(object.key)) return this.store.open(object);
    const read = async (offset: number, length: number) => {
      const remote = await this.#remoteAt(object.key);
      return remote
        ? readPinned(remote.get, object, offset, length)
        : this.store.open(object).read(offset, length);
    };
    return { name: object.key, size: object.size, read };
  }

  create(key: string, body: Readable): Promise<boolean> {
    return this.store.create(key, body);
  }

  /** For a link this is the other host's URL, which opens the whole file for longer than `seconds`. */
  async signedUrl(object: StoredObject, seconds: number, as?: "attachment"): Promise<string | undefined> {
    const remote = await this.#remoteAt(object.key);
    if (!remote) return this.store.signedUrl?.(object, seconds, as);
    return (await remote.url()).href;
  }

  async signedRange(object: StoredObject, range: string, seconds: number): Promise<string | undefined> {
    return (await this.#remoteAt(object.key)) ? undefined : this.store.signedRange?.(object, range, seconds);
  }

  async #remoteAt(key: string) {
    return isLinkKey(key) ? this.#remotes.fetch(key) : undefined;
  }

  async #fileOf({ key, to }: Link): Promise<RemoteFile> {
    const parts = this.remote;
    const { upstream } = parts;
    if ("url" in to) {
      const url = new URL(to.url);
      return { url: async () => url, get: (headers) => request(upstream, url, { headers }) };
    }
    if (needsLogin(to.file.route)) {
      if (!upstream.secrets) return presignedFile(upstream, (refused) => sharedUrl(parts, key, refused));
      await refuseUnchosenHost(parts, to.host);
    }
    return presignedFile(upstream, () => this.#apis.memo(to.host).locate(to.file));
  }
}

async function readPinned(get: Getter, { key, size, tag }: StoredObject, offset: number, length: number) {
  const end = Math.min(offset + length, size);
  if (end <= offset) return Buffer.alloc(0);
  const changed = () => new ObjectChangedError(msg("changed-on-host", { key }));
  const pinned: Getter = async (headers) => {
    const reply = await get(headers);
    if (reply.status !== 416 && tagOf(reply) === tag) return reply;
    reply.body.destroy();
    throw changed();
  };
  try {
    return Buffer.concat(await toArray(download(pinned, offset, end)));
  } catch (error) {
    throw isGone(error) ? changed() : error;
  }
}
