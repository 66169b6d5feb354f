import { hashOf } from "../base/ids.ts";
import { extentOf, type Getter } from "./download.ts";
import type { Reply } from "./http.ts";

/** Changes when the host says that the file has. */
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
