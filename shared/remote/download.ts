import { CodedError } from "../base/errors.ts";
import { msg } from "../base/messages.ts";
import { type Reply, StatusError, shown } from "./http.ts";

/** Tries in a row that bring nothing new. */
const FRUITLESS_TRIES = 3;

/** Asks for one file, with these headers. */
export type Getter = (headers: Record<string, string>) => Promise<Reply>;

/** Where a reply's body starts in the file, and the file's size if it says. */
export function extentOf(reply: Reply): { start: number; size?: number } {
  const [, start, size] = /^bytes (\d+)-\d+\/(\d+)$/.exec(reply.headers["content-range"] ?? "") ?? [];
  if (reply.status === 206 && size) return { start: Number(start), size: Number(size) };
  if (reply.status !== 200) throw new StatusError(reply);
  const length = reply.headers["content-length"];
  return { start: 0, size: length === undefined ? undefined : Number(length) };
}

/** A file's bytes from `start` to before `end`. It goes on after a cut, also where the host ignores `Range`. */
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
      // What came before the cut is kept.
    } finally {
      reply.body.destroy();
    }
    if (position === goal) return;
    fruitless = position > before ? 0 : fruitless + 1;
    if (fruitless === FRUITLESS_TRIES)
      throw new CodedError(msg("breaks-off", { url: shown(reply.url), offset: position }));
  }
}
