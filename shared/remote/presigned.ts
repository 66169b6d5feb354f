import type { Getter } from "./download.ts";
import { request } from "./http.ts";
import type { Upstream } from "./upstream.ts";

/** A secret. `renewAt` comes some time before it expires. */
export interface Presigned {
  url: string;
  renewAt: number;
}

/** Finds a file's present URL. `refused` is one that its host no longer takes. */
export type Locate = (refused?: string) => Promise<Presigned>;

export interface RemoteFile {
  get: Getter;
  url(): Promise<URL>;
}

/** A file whose URL is renewed as needed. */
export function presignedFile(upstream: Upstream, locate: Locate, first?: Presigned): RemoteFile {
  let known = first;
  const url = async (refused?: string) => {
    if (!known || known.url === refused || known.renewAt < Date.now()) known = await locate(refused);
    return new URL(known.url);
  };
  const get: Getter = async (headers) => {
    const tried = await url();
    const reply = await request(upstream, tried, { headers });
    // S3 answers 400 where the keys that signed a URL have expired before it.
    if (reply.status !== 403 && reply.status !== 400) return reply;
    reply.body.destroy();
    return request(upstream, await url(tried.href), { headers });
  };
  return { url, get };
}
