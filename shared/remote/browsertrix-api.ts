import * as z from "zod";
import { CodedError, SetupError } from "../base/errors.ts";
import { msg } from "../base/messages.ts";
import { fieldsOf, maybe } from "./api-reply.ts";
import { logIn } from "./browsertrix-login.ts";
import { addressOf, jsonOf, type Reply, request, StatusError } from "./http.ts";
import type { Presigned } from "./presigned.ts";
import type { RemoteParts } from "./upstream.ts";

const UNSTATED_LIFE_MS = 600_000;

export const resourceSchema = z.object({
  name: z.string(),
  path: z.string(),
  hash: z.string().transform((hash) => hash.replace(/^sha256:/, "").toLowerCase()),
  size: z.number().int().nonnegative(),
  crawlId: maybe(z.string()),
  expireAt: maybe(z.string()),
});

export type Resource = z.output<typeof resourceSchema>;

/** Enough to find a file again when its URL has expired. `route` is the API path whose `resources` list the file. */
export interface FileRef {
  route: string;
  name: string;
  hash: string;
}

/** Browsertrix itself says that something is not there, which a bare 404 does not. */
export class NotFoundError extends StatusError {}

export const needsLogin = (route: string) => !route.startsWith("/public/");

export class BrowsertrixApi {
  #token?: Promise<string>;

  constructor(
    private readonly parts: Pick<RemoteParts, "derived" | "upstream">,
    readonly host: string,
  ) {}

  async get<Value>(route: string, schema: z.ZodType<Value>): Promise<Value> {
    const reply = await this.#ask(new URL(`/api${route}`, this.host), needsLogin(route));
    if (reply.status !== 404) return fieldsOf(reply, schema);
    const detail = (await jsonOf(reply).catch(() => undefined)) as { detail?: unknown } | undefined;
    if (/_not_found$|^Crawl not found/.test(String(detail?.detail))) throw new NotFoundError(reply);
    throw new CodedError(msg("no-route", { host: this.host, route }));
  }

  /** Pages are by offset, so an item can come twice. */
  async list<Item extends { id: string }>(
    route: string,
    item: z.ZodType<Item>,
    filter = {},
  ): Promise<Item[]> {
    const items = z.array(item).optional();
    const envelope = z.object({ items, collections: items, total: z.number().optional() });
    const found = new Map<string, Item>();
    for (let page = 1; ; page++) {
      const query = new URLSearchParams({ ...filter, page: `${page}` });
      const reply = await this.get(`${route}?${query}`, envelope);
      const before = found.size;
      for (const one of reply.items ?? reply.collections ?? []) found.set(one.id, one);
      if (found.size === before || found.size === reply.total) return [...found.values()];
    }
  }

  async locate({ route, name, hash }: FileRef): Promise<Presigned> {
    const { resources } = await this.get(route, z.object({ resources: z.array(resourceSchema) }));
    const resource = resources.find((one) => one.name === name && one.hash === hash);
    if (resource) return this.presigned(resource);
    throw new NotFoundError({ url: new URL(`/api${route}/${name}`, this.host), status: 404 });
  }

  presigned({ path, expireAt = "" }: Resource): Presigned {
    const renewAt = Date.parse(expireAt) || Date.now() + UNSTATED_LIFE_MS;
    return { url: addressOf(path, new URL(this.host)).href, renewAt };
  }

  async #ask(url: URL, signedIn: boolean): Promise<Reply> {
    const { parts, host } = this;
    if (!signedIn) return request(parts.upstream, url);
    for (let renewed = false; ; renewed = true) {
      this.#token ??= logIn(parts, host);
      const used = this.#token;
      const drop = () => {
        if (this.#token === used) this.#token = undefined;
      };
      const token = await used.catch((error) => {
        if (!(error instanceof SetupError)) drop();
        throw error;
      });
      const authorization = ({ origin }: URL) => (origin === host ? `Bearer ${token}` : undefined);
      const reply = await request(parts.upstream, url, { authorization });
      if (reply.status !== 401) return reply;
      reply.body.destroy();
      if (renewed) throw new SetupError(msg("token-refused", { host }));
      drop();
    }
  }
}
