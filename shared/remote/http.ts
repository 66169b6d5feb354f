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
/** By origin. A Retry-After delays every request to that host. */
const notBefore = new Map<string, number>();

export interface RequestOptions {
  method?: string;
  headers?: Record<string, string>;
  /** A request with a body is sent once, and follows no redirect. */
  body?: string;
  /** Gives the Authorization header. It is called again for each redirect, which may lead to another host. */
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

/** A URL for messages. The query is left out, as it may contain a signature. */
export function withoutQuery(url: URL): string {
  return url.origin + url.pathname;
}

export class StatusError extends CodedError {
  readonly status: number;

  constructor({ url, status, body }: Pick<Reply, "url" | "status"> & Partial<Reply>) {
    super(msg("http-status", { url: withoutQuery(url), status }));
    this.status = status;
    body?.destroy();
  }
}

/** Follows redirects, and tries again after a temporary fault. */
export async function request(
  upstream: Upstream,
  address: URL,
  options: RequestOptions = {},
): Promise<Reply> {
  if (options.body !== undefined) return send(upstream, address, options);
  let url = address;
  for (let hops = 0; hops <= REDIRECTS; hops++) {
    const reply = await sendWithRetries(upstream, url, options);
    const { location } = reply.headers;
    if (!location || ![301, 302, 303, 307, 308].includes(reply.status)) return reply;
    reply.body.destroy();
    url = addressOf(location, url);
  }
  throw new CodedError(msg("too-many-redirects", { url: withoutQuery(address), limit: REDIRECTS }));
}

/** Parses a URL that another host has given, and refuses a step down from HTTPS. */
export function addressOf(text: string, base: URL): URL {
  const url = URL.parse(text, base.href);
  if (url && (url.protocol === "https:" || url.protocol === base.protocol)) return url;
  throw new CodedError(msg("not-https", { url: withoutQuery(base) }));
}

/** Never quotes the reply, which may contain secrets. */
export async function jsonOf(reply: Reply): Promise<unknown> {
  try {
    return JSON.parse(new TextDecoder().decode(await collect(reply.body, JSON_BYTES)));
  } catch {
    throw new CodedError(msg("not-json", { url: withoutQuery(reply.url), status: reply.status }));
  }
}

async function sendWithRetries(upstream: Upstream, url: URL, options: RequestOptions): Promise<Reply> {
  for (let attempt = 1; ; attempt++) {
    const wait = (notBefore.get(url.origin) ?? 0) - Date.now();
    if (wait > LONGEST_WAIT_MS)
      throw new CodedError(msg("asked-to-wait", { host: url.origin, seconds: Math.ceil(wait / 1000) }));
    if (wait > 0) await sleep(wait);
    try {
      const reply = await send(upstream, url, options);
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

function send({ publicOnly, privateHosts }: Upstream, url: URL, options: RequestOptions): Promise<Reply> {
  const network = privateHosts?.includes(url.origin) ? "private" : "public";
  if (publicOnly) refuseHostBeyond(network, url);
  const { plain, secure } = AGENTS[publicOnly ? network : "any"];
  const [client, agent] = url.protocol === "https:" ? [https, secure] : [http, plain];
  const authorization = options.authorization?.(url);
  const headers = { "user-agent": "Carrel", ...options.headers, ...(authorization && { authorization }) };
  return new Promise((resolve, reject) => {
    const sent = client.request(
      url,
      { method: options.method, headers, agent, timeout: SILENCE_MS },
      (body) => resolve({ url, status: body.statusCode ?? 0, headers: body.headers, body }),
    );
    sent.on("timeout", () => sent.destroy(new CodedError(msg("silent"))));
    sent.on("error", (error: NodeJS.ErrnoException) => {
      if (error instanceof SetupError) return reject(error);
      const cause = asMessage(error) || String(error.code);
      reject(new CodedError(msg("cannot-reach", { url: withoutQuery(url), cause })));
    });
    sent.end(options.body);
  });
}
