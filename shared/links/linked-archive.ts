import { LRUCache } from "lru-cache";
import pMap from "p-map";
import type { Holdings } from "../carrel.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { ObjectChangedError } from "../errors.ts";
import { hashOf } from "../ids.ts";
import { BrowsertrixApi, type FileRef, needsLogin } from "../importers/browsertrix-api.ts";
import { refuseUnchosenHost } from "../importers/chosen-hosts.ts";
import type { StoredObject } from "../storage/object-store.ts";
import { download, extentOf, type Getter } from "./download.ts";
import { type Reply, request, StatusError } from "./http.ts";
import { isLinkKey } from "./link-key.ts";
import { probe, tagOf } from "./probe.ts";

/** A file that stays on another host. It holds no signed URL. */
export interface Link extends StoredObject {
  to: { url: string } | { host: string; file: FileRef };
  /** Where browsers read it, if they can. */
  origin?: string;
}

interface Remote {
  link: Link;
  get: Getter;
  url(): Promise<URL>;
}

const placeOf = (key: string) => `links/${hashOf([key])}.json`;

export function saveLink(catalog: Catalog, link: Link): Promise<void> {
  return catalog.write(placeOf(link.key), link);
}

const isGone = (error: unknown) => error instanceof StatusError && [404, 410].includes(error.status);

/** Makes an archive show the catalog's links as objects, so that ingest, audits and replay treat them alike. */
export function addLinks(
  holdings: Pick<Holdings, "archive" | "catalog" | "derived" | "settings" | "upstream">,
): void {
  const { archive, catalog, upstream } = holdings;
  const [head, list] = [archive.head.bind(archive), archive.list.bind(archive)];
  const [open, signedUrl] = [archive.open.bind(archive), archive.signedUrl?.bind(archive)];

  // Each keeps its token, so that reading many files takes one login.
  const apis = new LRUCache<string, BrowsertrixApi>({
    max: 10,
    ttl: 600_000,
    memoMethod: (host) => new BrowsertrixApi(holdings, host),
  });
  const remotes = new LRUCache<string, Remote>({
    max: 500,
    ttl: 60_000,
    ignoreFetchAbort: true,
    async fetchMethod(key) {
      const link = await catalog.read<Link>(placeOf(key));
      if (!link) return undefined;
      if ("file" in link.to) {
        const { host, file } = link.to;
        if (needsLogin(file.route)) await refuseUnchosenHost(holdings, host);
        return { link, ...apis.memo(host).fileAt(file) };
      }
      const url = new URL(link.to.url);
      return { link, url: async () => url, get: (headers) => request(upstream, url, { headers }) };
    },
  });
  const remoteAt = async (key: string) => (isLinkKey(key) ? remotes.fetch(key) : undefined);
  const links = async () => {
    const read = (name: string) => catalog.read<Link>(`links/${name}.json`);
    const all = await pMap(await catalog.names("links/"), read, { concurrency: 16 });
    return all.filter((link) => link !== undefined);
  };
  const objectOf = (key: string, reply: Reply) => ({
    key,
    size: extentOf(reply).size ?? 0,
    tag: tagOf(reply),
  });

  archive.head = async (key) => {
    const remote = await remoteAt(key);
    try {
      return remote ? objectOf(key, await probe(remote.get)) : await head(key);
    } catch (error) {
      if (isGone(error)) return undefined;
      throw error;
    }
  };

  // Gives each link as it was last seen: a sweep must not ask other people's hosts every minute.
  archive.list = async function* (prefix) {
    yield* list(prefix);
    for (const link of await links()) {
      if (!link.key.startsWith(prefix)) continue;
      const crawl = await catalog.crawlAt(link.key);
      const { key, size, tag } = crawl?.source ?? link;
      if (crawl?.status !== "missing") yield { key, size, tag };
    }
  };

  archive.open = (object) => {
    const { key, size, tag } = object;
    if (!isLinkKey(key)) return open(object);
    const changed = () => new ObjectChangedError(`${key} was changed or removed on its host`);
    const read = async (offset: number, length: number) => {
      const remote = await remoteAt(key);
      if (!remote) return open(object).read(offset, length);
      const end = Math.min(offset + length, size);
      if (end <= offset) return Buffer.alloc(0);
      const pinned: Getter = async (headers) => {
        const reply = await remote.get(headers);
        if (reply.status !== 416 && tagOf(reply) === tag) return reply;
        reply.body.destroy();
        throw changed();
      };
      const chunks: Buffer[] = [];
      try {
        for await (const chunk of download(pinned, offset, end)) chunks.push(chunk);
      } catch (error) {
        throw isGone(error) ? changed() : error;
      }
      return Buffer.concat(chunks);
    };
    return { name: key, size, read };
  };

  archive.signedUrl = async (object, seconds) => {
    const remote = await remoteAt(object.key);
    if (!remote) return signedUrl?.(object, seconds);
    const url = await remote.url();
    return url.origin === remote.link.origin ? url.href : undefined;
  };

  archive.origins = async () => [...new Set((await links()).flatMap(({ origin }) => origin ?? []))].sort();
}
