import { setTimeout as sleep } from "node:timers/promises";
import { isRecent } from "../base/clock.ts";
import { asMessage, CodedError } from "../base/errors.ts";
import { hashOf } from "../base/ids.ts";
import { type Message, msg } from "../base/messages.ts";
import type { Turn } from "../model/job.ts";
import type { ObjectStore } from "../storage/object-store.ts";
import { readJson } from "../storage/read-json.ts";
import { BrowsertrixApi, needsLogin } from "./browsertrix-api.ts";
import { refuseUnchosenHost } from "./chosen-hosts.ts";
import { allLinks, type Link, readLink } from "./link.ts";
import type { Presigned } from "./presigned.ts";
import type { RemoteParts, Upstream } from "./upstream.ts";

/** How long a site waits for a worker to find a URL. It is well within the site's own timeout. */
const WAIT_MS = 10_000;
const POLL_MS = 250;
/** Readers' requests cause at most one lookup of a link, and one login, in this time. */
const COOL_DOWN_MS = 60_000;
/** A URL that is due for renewal is still good for this long. */
const GRACE_MS = 600_000;

/** What a worker last found out, for the functions that have no login. A failure keeps the older URL. */
interface SharedUrl {
  at: number;
  /** It was looked up for a reader. */
  asked?: boolean;
  presigned?: Presigned;
  error?: Message;
}

const placeOf = (key: string) => `links/${hashOf([key])}.json`;
const readShared = (derived: ObjectStore, key: string) => readJson<SharedUrl>(derived, placeOf(key));
const goodForNow = (url: Presigned) => ({
  ...url,
  renewAt: Math.max(url.renewAt, Date.now() + COOL_DOWN_MS),
});
const isCoolingDown = (shared?: SharedUrl) =>
  shared !== undefined && Boolean(shared.asked || shared.error) && isRecent(shared.at, COOL_DOWN_MS);

/** API clients by host, so that a token lasts from one job to the next. */
const sessions = new WeakMap<Upstream, Map<string, { api: BrowsertrixApi; since: number }>>();

/** The URL that a worker has left for a link. If that is stale or refused, this queues a lookup and waits for it. */
export async function sharedUrl(
  { derived, queue }: Pick<RemoteParts, "derived" | "queue">,
  key: string,
  refused?: string,
): Promise<Presigned> {
  const read = () => readShared(derived, key);
  const usable = ({ presigned }: Partial<SharedUrl> = {}) =>
    presigned && presigned.url !== refused && Date.now() < presigned.renewAt + GRACE_MS
      ? presigned
      : undefined;
  let shared = await read();
  const isDue = (usable(shared)?.renewAt ?? 0) < Date.now();
  if (isDue && !isCoolingDown(shared)) {
    await queue?.send([{ kind: "locate", link: key }]);
    const [before, end] = [shared?.at, Date.now() + WAIT_MS];
    while (shared?.at === before && Date.now() < end) shared = await sleep(POLL_MS).then(read);
  }
  const found = usable(shared);
  if (found) return goodForNow(found);
  const cause = shared?.error ?? msg(isCoolingDown(shared) ? "url-refused" : "url-awaited");
  throw new CodedError(msg("no-url", { key, cause }));
}

export async function locateLink(parts: RemoteParts, key: string): Promise<void> {
  const link = await readLink(parts.catalog, key);
  // Readers who arrive together each queue a job, and only the first needs to look.
  if (link && !isCoolingDown(await readShared(parts.derived, link.key))) await share(parts, link, true);
}

/** Renews URLs before a reader has to wait for one. */
export async function renewSharedUrls(parts: RemoteParts, turn: Turn): Promise<void> {
  const { catalog, derived } = parts;
  for (const link of await allLinks(catalog)) {
    if (Date.now() >= turn.deadline) return;
    const shared = await readShared(derived, link.key);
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
    .then((presigned) => ({ presigned: goodForNow(presigned) }))
    .catch(async (error) => ({ ...(await readShared(parts.derived, key)), error: asMessage(error) }));
  await parts.derived.put(
    placeOf(key),
    JSON.stringify({ ...found, asked, at: Date.now() } satisfies SharedUrl),
  );
}

function apiFor(parts: RemoteParts, host: string): BrowsertrixApi {
  const byHost = sessions.get(parts.upstream) ?? new Map();
  sessions.set(parts.upstream, byHost);
  if (!isRecent(byHost.get(host)?.since ?? 0, COOL_DOWN_MS))
    byHost.set(host, { api: new BrowsertrixApi(parts, host), since: Date.now() });
  return byHost.get(host).api;
}
