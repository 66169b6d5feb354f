// SPDX-License-Identifier: AGPL-3.0-or-later
import { LRUCache } from "lru-cache";
import { AsyncIterReader, LimitReader } from "warcio";
import type { Grant, Payload } from "../model/replay-protocol.ts";

/** A grant has expired while its request waited, or the file has changed. Another lookup may help. */
export class StaleError extends Error {}

/** A site's pages share their styles and scripts. Each use still takes a lookup, so access is decided afresh. */
const cache = new LRUCache<string, Uint8Array, { payload: Payload }>({
  maxSize: 96 << 20,
  sizeCalculation: ({ length }) => length + 1,
  ignoreFetchAbort: true,
  fetchMethod: async (_id, _stale, { context }) =>
    new Uint8Array(await (await fetchPayload(context.payload)).arrayBuffer()),
});

export async function bytesOf(payload: Payload): Promise<Uint8Array> {
  if ("base64" in payload) return Uint8Array.from(atob(payload.base64), (byte) => byte.charCodeAt(0));
  // The replay host undoes codings, and the bucket does not.
  const key = `${payload.id} ${"grant" in payload}`;
  return (await cache.fetch(key, { context: { payload } })) as Uint8Array;
}

/** The payload or, with a `Range` header, that part of it. The reply has the headers that go with a part. */
export async function fetchPayload(payload: Payload, range?: string | null): Promise<Response> {
  if ("base64" in payload) return new Response((await bytesOf(payload)) as BodyInit);
  if ("path" in payload) {
    const reply = await fetch(payload.path, { headers: range ? { Range: range } : {} });
    if (!reply.ok && reply.status !== 416) throw new StaleError(await reply.text());
    return reply;
  }
  const { size, grant } = payload;
  const part = partOf(range, size);
  const [start, end] = part ?? [0, size - 1];
  if (start > end)
    return new Response(null, { status: 416, headers: { "Content-Range": `bytes */${size}` } });
  const headers = {
    "Content-Length": String(end - start + 1),
    ...(part && { "Content-Range": `bytes ${start}-${end}/${size}` }),
  };
  return new Response(await readGrant(grant, start, end - start + 1, end < size - 1), {
    status: part ? 206 : 200,
    headers,
  });
}

/** The first and last byte that a `Range` header asks for. */
export function partOf(
  range: string | null | undefined,
  size = Number.MAX_SAFE_INTEGER,
): [number, number] | undefined {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(range ?? "") ?? [];
  if (first) return [Number(first), Math.min(last ? Number(last) : size, size - 1)];
  return last ? [Math.max(0, size - Number(last)), size - 1] : undefined;
}

async function readGrant(
  { url, range, gzipped, payloadAt }: Grant,
  start: number,
  length: number,
  endsSooner: boolean,
) {
  const reading = new AbortController();
  const reply = await fetch(url, {
    headers: { Range: range },
    cache: "no-store",
    referrerPolicy: "no-referrer",
    signal: reading.signal,
  });
  if (reply.status !== 206 || !reply.body) throw new StaleError(`The bucket answered ${reply.status}.`);
  const record = gzipped ? reply.body.pipeThrough(new DecompressionStream("gzip")) : reply.body;
  const reader = new LimitReader(new AsyncIterReader(record.getReader(), null), length, payloadAt + start);
  const chunks = reader[Symbol.asyncIterator]();
  let left = length;
  return new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (!done) {
        left -= value.length;
        return controller.enqueue(value);
      }
      // Abort only if much is left unread, as aborting closes a connection that the next record could use.
      if (endsSooner) reading.abort();
      if (left > 0) throw new Error("The record ends early.");
      controller.close();
    },
    cancel: () => reading.abort(),
  });
}
