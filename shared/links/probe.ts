import { hashOf } from "../ids.ts";
import { extentOf, type Getter } from "./download.ts";
import { type Reply, request } from "./http.ts";
import type { Upstream } from "./upstream.ts";

/** Stands for the replay host, whose name is not known when a link is made. */
const ANY_ORIGIN = "https://replay.invalid";

/** Changes when the host says that the file has. */
export function tagOf(reply: Reply): string {
  return hashOf([extentOf(reply).size, reply.headers.etag ?? reply.headers["last-modified"]], 16);
}

/** Asks for the first byte, as a presigned URL takes no HEAD. The body is dropped. */
export async function probe(get: Getter): Promise<Reply> {
  const reply = await get({ range: "bytes=0-0", origin: ANY_ORIGIN });
  if (reply.status === 206 && reply.headers["content-length"] === "1") reply.body.resume();
  else reply.body.destroy();
  return reply;
}

/** Why a browser on the replay host could not read a probed file from `url`. Nothing if it could. */
export async function browserObstacle(
  upstream: Upstream,
  url: URL,
  probed: Reply,
): Promise<string | undefined> {
  if (probed.url.origin !== url.origin) return "it redirects to another host";
  if (url.protocol === "http:" && !/^(localhost|127\.[\d.]+)$/.test(url.hostname)) return "it is not HTTPS";
  const allows = ({ headers }: Reply) =>
    ["*", ANY_ORIGIN].includes(headers["access-control-allow-origin"] ?? "");
  if (!allows(probed)) return "its CORS rules do not allow every origin";
  const headers = {
    origin: ANY_ORIGIN,
    "access-control-request-method": "GET",
    "access-control-request-headers": "range",
  };
  const preflight = await request(upstream, url, { method: "OPTIONS", headers, body: "" });
  preflight.body.destroy();
  const ranges = /(^|,)\s*(range|\*)\s*(,|$)/i.test(preflight.headers["access-control-allow-headers"] ?? "");
  if (preflight.status < 300 && allows(preflight) && ranges) return undefined;
  return "its CORS rules do not allow the Range header";
}

export function relayWarning(name: string, obstacle: string): string {
  return (
    `Browsers cannot replay ${name} from its host, as ${obstacle}. ` +
    "Carrel will relay the bytes, which in a stack fails for records over 4 MB"
  );
}
