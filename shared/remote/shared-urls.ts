import { setTimeout as sleep } from "node:timers/promises";
import { isRecent } from "../base/clock.ts";
import { asMessage, CodedError } from "../base/errors.ts";
import { hashOf } from "../base/ids.ts";
import { type Message, msg } from "../base/messages.ts";
import type { Turn } from "../model/job.ts";
import { readJson } from "../storage/read-json.ts";
import { BrowsertrixApi, needsLogin } from "./browsertrix-api.ts";
import { refuseUnchosenHost } from "./chosen-hosts.ts";
import { allLinks, type Link, readLink } from "./link.ts";
import type { RemoteParts } from "./parts.ts";
import type { Presigned } from "./presigned.ts";
import type { Upstream } from "./upstream.ts";

/** Well within the time that a site has for its answer. */
const PATIENCE_MS = 10_000;
const POLL_MS = 250;
/** Readers have a link looked up, and a worker logs in for them, once in this time at most. */
const REST_MS = 60_000;
/** A URL that is due for renewal is still good for this long. */
const GRACE_MS = 600_000;

/** What a worker last found out, for the functions that have no login. A failure keeps the older URL. */
interface Shared {
  at: number;
  /** It was looked up for a reader. */
  asked?: boolean;
  presigned?: Presigned;
  error?: Message;
}

const placeOf = (key: string) => `links/${hashOf([key])}.json`;
const isResting = (shared?: Shared) =>
  shared !== undefined && Boolean(shared.asked || shared.error) && isRecent(shared.at, REST_MS);

/** Each keeps its token from one job to the next. */
const sessions = new WeakMap<Upstream, Map<string, { api: BrowsertrixApi; since: number }>>();

/** The URL that a worker has left for a link. If that will not do, it asks for another and waits. */
export async function sharedUrl(
  { derived, queue }: Pick<RemoteParts, "derived" | "queue">,
  key: string,
  refused?: string,
): Promise<Presigned> {
  const read = () => readJson<Shared>(derived, placeOf(key));
  const usable = ({ presigned }: Partial<Shared> = {}) =>
    presigned && presigned.url !== refused && Date.now() < presigned.renewAt + GRACE_MS
      ? presigned
      : undefined;
  let shared = await read();
  const isDue = (usable(shared)?.renewAt ?? 0) < Date.now();
  if (isDue && !isResting(shared)) {
    await queue?.send([{ kind: "locate", link: key }]);
    const [before, end] = [shared?.at, Date.now() + PATIENCE_MS];
    while (shared?.at === before && Date.now() < end) shared = await sleep(POLL_MS).then(read);
  }
  const found = usable(shared);
  if (!found)
    throw new CodedError(
      msg("no-url", {
        key,
        cause: shared?.error ?? (isResting(shared) ? msg("url-refused") : msg("url-awaited")),
      }),
    );
  return { url: found.url, renewAt: Math.max(found.renewAt, Date.now() + REST_MS) };
}

export async function locateLink(parts: RemoteParts, key: string): Promise<void> {
  const link = await readLink(parts.catalog, key);
  // Readers who come together each queue a job.
  if (link && !isResting(await readJson<Shared>(parts.derived, placeOf(link.key))))
    await share(parts, link, true);
}

/** Renews URLs before a reader has to wait for one. */
export async function renewSharedUrls(parts: RemoteParts, turn: Turn): Promise<void> {
  const { catalog, derived } = parts;
  for (const link of await allLinks(catalog)) {
    if (Date.now() >= turn.deadline) return;
    const shared = await readJson<Shared>(derived, placeOf(link.key));
    if ((shared?.presigned?.renewAt ?? 0) > Date.now()) continue;
    if ((await catalog.crawlAt(link.key))?.removed) await derived.deleteAll(placeOf(link.key));
    else await share(parts, link, false);
  }
}

async function share(parts: RemoteParts, { key, to }: Link, asked: boolean) {
  if (!("file" in to && needsLogin(to.file.route))) return;
  const found = await refuseUnchosenHost(parts, to.host)
    .then(() => apiFor(parts, to.host).locate(to.file))
    // Whatever Browsertrix's clock says, a URL that it has just given is good.
    .then(({ url, renewAt }) => ({ presigned: { url, renewAt: Math.max(renewAt, Date.now() + REST_MS) } }))
    .catch(async (error) => ({
      ...(await readJson<Shared>(parts.derived, placeOf(key))),
      error: asMessage(error),
    }));
  await parts.derived.put(placeOf(key), JSON.stringify({ ...found, asked, at: Date.now() } satisfies Shared));
}

function apiFor(parts: RemoteParts, host: string): BrowsertrixApi {
  const byHost = sessions.get(parts.upstream) ?? new Map();
  sessions.set(parts.upstream, byHost);
  if (!isRecent(byHost.get(host)?.since ?? 0, REST_MS))
    byHost.set(host, { api: new BrowsertrixApi(parts, host), since: Date.now() });
  return byHost.get(host).api;
}
