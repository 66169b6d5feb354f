import { CodedError } from "../base/errors.ts";
import { hashOf } from "../base/ids.ts";
import { msg } from "../base/messages.ts";
import { type Reply, StatusError, withoutQuery } from "./http.ts";

/** A download fails after this many requests in a row that bring no new byte. */
const FRUITLESS_TRIES = 3;

/** Sends a GET for one particular file, with these headers. */
export type Getter = (headers: Record<string, string>) => Promise<Reply>;

/** Where a reply's body starts in the file, and the file's size if it says. */
export function extentOf(reply: Reply): { start: number; size?: number } {
  const [, start, size] = /^bytes (\d+)-\d+\/(\d+)$/.exec(reply.headers["content-range"] ?? "") ?? [];
  if (reply.status === 206 && size) return { start: Number(start), size: Number(size) };
  if (reply.status !== 200) throw new StatusError(reply);
  const length = reply.headers["content-length"];
  return { start: 0, size: length === undefined ? undefined : Number(length) };
}

/** A file's bytes from `start` to before `end`. It resumes after a broken connection, even if the host ignores `Range`. */
export async function* download(get: Getter, start = 0, end?: number): AsyncGenerator<Buffer> {
  let position = start;
  for (let fruitless = 0; ; ) {
    const whole = position === 0 && end === undefined;
    const reply = await get(whole ? {} : { range: `bytes=${position}-${end === undefined ? "" : end - 1}` });
    const { start: first, size } = extentOf(reply);
    const goal = end ?? size;
    const before = position;
    let at = first;
    try {
      if (at > position) throw new Error("another range was sent");
      for await (const chunk of reply.body as AsyncIterable<Buffer>) {
        const fresh = chunk.subarray(position - at, end === undefined ? undefined : end - at);
        at += chunk.length;
        position += fresh.length;
        if (fresh.length > 0) yield fresh;
        if (end !== undefined && at > end) return;
      }
      if (position >= (goal ?? 0)) return;
    } catch {
      // The next request resumes at `position`.
    } finally {
      reply.body.destroy();
    }
    if (position === goal) return;
    fruitless = position > before ? 0 : fruitless + 1;
    if (fruitless === FRUITLESS_TRIES)
      throw new CodedError(msg("breaks-off", { url: withoutQuery(reply.url), offset: position }));
  }
}

/** A file's version, from its size and its ETag or date. */
export function tagOf(reply: Reply): string {
  return hashOf([extentOf(reply).size, reply.headers.etag ?? reply.headers["last-modified"]], 16);
}

/** Asks for the first byte, as a presigned URL takes no HEAD. The body is dropped. */
export async function probe(get: Getter): Promise<Reply> {
  const reply = await get({ range: "bytes=0-0" });
  if (reply.status === 206 && reply.headers["content-length"] === "1") reply.body.resume();
  else reply.body.destroy();
  return reply;
}
