import type { ArchiveStore } from "../../storage/object-store.ts";
import { fault, type Outcome, ok, skipped, timeLimit } from "./finding.ts";

const GRANTED = "bytes=0-0";

/** A server that did not enforce the range of a signed URL would give whole files to whoever replays a page. */
export async function checkGrants(store: ArchiveStore): Promise<Outcome> {
  if (store.onDisk) return skipped(`${store.location} is a folder, which Carrel serves itself`);
  for await (const object of store.list("")) {
    const url = object.size > 1 && (await store.signedRange?.(object, GRANTED, 60));
    if (!url) continue;
    const statusOf = async (range?: string) => {
      const reply = await fetch(url, { headers: range ? { range } : {}, signal: timeLimit() });
      await reply.body?.cancel();
      return reply.status;
    };
    const [own, ...others] = await Promise.all([GRANTED, "bytes=0-1", undefined].map(statusOf));
    if (others.some((status) => status < 400)) {
      return fault(
        `${store.location} honours a grant for another range than its own, so readers can fetch whole files`,
        "Make every collection private until this is mended. The server, and any proxy before it, must check a signed Range header, as S3 and Ceph do.",
      );
    }
    // A file in cold storage refuses every range, and so proves nothing.
    if (own !== 206) return skipped(`${store.location}${object.key} answers its own grant with ${own}`);
    return ok(`${store.location} refuses a grant for another range`);
  }
  return skipped(`${store.location} holds no file to try`);
}
