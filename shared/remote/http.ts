import http, { type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import https from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { asMessage, CodedError, SetupError } from "../base/errors.ts";
import { msg } from "../base/messages.ts";
import { collect } from "../formats/byte-reader.ts";
import { lookupWithin, refuseHostBeyond } from "./address-guard.ts";
import type { Upstream } from "./upstream.ts";

const CONNECTIONS_PER_HOST = 4;
const TRIES = 4;
const REDIRECTS = 8;
const SILENCE_MS = 60_000;
const LONGEST_WAIT_MS = 60_000;
const JSON_BYTES = 64 << 20;

const pool = { keepAlive: true, maxSockets: CONNECTIONS_PER_HOST };
const agentsWith = (options: http.AgentOptions) => ({
  plain: new http.Agent(options),
  secure: new https.Agent(options),
});
const AGENTS = {
  any: agentsWith(pool),
  public: agentsWith({ ...pool, lookup: lookupWithin("public") }),
  private: agentsWith({ ...pool, lookup: lookupWithin("private") }),
};
/** By origin. A Retry-After holds back every request to that host. */
const notBefore = new Map<string, number>();

export interface Asking {
  method?: string;
  headers?: Record<string, string>;
  /** A request with a body is sent once, and follows no redirect. */
  body?: string;
  /** Asked at each redirect. */
  authorization?(url: URL): string | undefined;
}

export interface Reply {
  /** After redirects. */
  url: URL;
  status: number;
  headers: IncomingHttpHeaders;
  /** It must be read or destroyed. */
  body: IncomingMessage;
}

/** For messages. A query may be a signature. */
export function shown(url: URL): string {
  return url.origin + url.pathname;
}

export class StatusError extends CodedError {
  readonly status: number;

  constructor({ url, status, body }: Pick<Reply, "url" | "status"> & Partial<Reply>) {
    super(msg("http-status", { url: shown(url), status }));
    this.status = status;
    body?.destroy();
  }
}

/** Follows redirects, and tries again after a passing fault. */
export async function request(upstream: Upstream, address: URL, asking: Asking = {}): Promise<Reply> {
  if (asking.body !== undefined) return send(upstream, address, asking);
  let url = address;
  for (let hops = 0; hops <= REDIRECTS; hops++) {
    const reply = await sendPatiently(upstream, url, asking);
    const { location } = reply.headers;
    if (!location || ![301, 302, 303, 307, 308].includes(reply.status)) return reply;
    reply.body.destroy();
    url = addressOf(location, url);
  }
  throw new CodedError(msg("too-many-redirects", { url: shown(address), limit: REDIRECTS }));
}

/** An address that a host has given. */
export function addressOf(text: string, base: URL): URL {
  const url = URL.parse(text, base.href);
  if (url && (url.protocol === "https:" || url.protocol === base.protocol)) return url;
  throw new CodedError(msg("not-https", { url: shown(base) }));
}

/** Never quotes the reply, which may hold secrets. */
export async function jsonOf(reply: Reply): Promise<unknown> {
  try {
    return JSON.parse(new TextDecoder().decode(await collect(reply.body, JSON_BYTES)));
  } catch {
    throw new CodedError(msg("not-json", { url: shown(reply.url), status: reply.status }));
  }
}

async function sendPatiently(upstream: Upstream, url: URL, asking: Asking): Promise<Reply> {
  for (let attempt = 1; ; attempt++) {
    const wait = (notBefore.get(url.origin) ?? 0) - Date.now();
    if (wait > LONGEST_WAIT_MS)
      throw new CodedError(msg("asked-to-wait", { host: url.origin, seconds: Math.ceil(wait / 1000) }));
    if (wait > 0) await sleep(wait);
    try {
      const reply = await send(upstream, url, asking);
      if (![429, 500, 502, 503, 504].includes(reply.status)) return reply;
      const after = reply.headers["retry-after"] ?? "";
      const time = /^\d+$/.test(after) ? Date.now() + Number(after) * 1000 : Date.parse(after);
      if (time) notBefore.set(url.origin, time);
      throw new StatusError(reply);
    } catch (error) {
      if (attempt === TRIES || error instanceof SetupError) throw error;
    }
    await sleep(100 * 3 ** (attempt - 1));
  }
}

function send({ publicOnly, privateHosts }: Upstream, url: URL, asking: Asking): Promise<Reply> {
  const reach = privateHosts?.includes(url.origin) ? "private" : "public";
  if (publicOnly) refuseHostBeyond(reach, url);
  const { plain, secure } = AGENTS[publicOnly ? reach : "any"];
  const [client, agent] = url.protocol === "https:" ? [https, secure] : [http, plain];
  const authorization = asking.authorization?.(url);
  const headers = { "user-agent": "Carrel", ...asking.headers, ...(authorization && { authorization }) };
  return new Promise((resolve, reject) => {
    const sent = client.request(url, { method: asking.method, headers, agent, timeout: SILENCE_MS }, (body) =>
      resolve({ url, status: body.statusCode ?? 0, headers: body.headers, body }),
    );
    sent.on("timeout", () => sent.destroy(new CodedError(msg("silent"))));
    sent.on("error", (error: NodeJS.ErrnoException) => {
      const reason = asMessage(error) || String(error.code);
      reject(
        error instanceof SetupError
          ? error
          : new CodedError(msg("cannot-reach", { url: shown(url), cause: reason })),
      );
    });
    sent.end(asking.body);
  });
}
