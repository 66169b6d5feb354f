import { z } from "zod";
import type { Holdings } from "../carrel.ts";
import { isArchiveKey } from "../catalog/archive-key.ts";
import { SetupError } from "../errors.ts";
import { hashOf } from "../ids.ts";
import { extentOf } from "../links/download.ts";
import { browserObstacle, probe, relayWarning, tagOf } from "../links/probe.ts";
import { maybe, words } from "./api-reply.ts";
import { BrowsertrixApi, NotFoundError, type Resource, resourceSchema } from "./browsertrix-api.ts";
import { checkedBytes } from "./checked-bytes.ts";
import { type IsTaken, type Offer, type Parcel, passOver, safeName } from "./offer.ts";
import type { Origin } from "./origin.ts";
import type { BrowsertrixSource } from "./sources.ts";

const FINISHED = /^(complete|stopped_.+)$/;
const FAILED = /^(canceled|failed.*|skipped_.+)$/;

const named = z.object({ id: z.string(), name: words, slug: words, description: words });
const list = maybe(z.array(z.string()));
const itemSchema = z.object({
  id: z.string(),
  name: words,
  state: z.string(),
  tags: list,
  collectionIds: list,
  reviewStatus: maybe(z.number()),
  requiresCrawls: list,
});
const resources = { resources: z.array(resourceSchema) };

type Named = z.output<typeof named>;
type Item = z.output<typeof itemSchema>;
interface Context {
  holdings: Holdings;
  api: BrowsertrixApi;
  source: BrowsertrixSource;
}

const part = encodeURIComponent;

export function browsertrixOffer(holdings: Holdings, source: BrowsertrixSource): Promise<Offer> {
  const context = { holdings, source, api: new BrowsertrixApi(holdings, source.host) };
  return source.public ? publicOffer(context) : memberOffer(context);
}

async function memberOffer(context: Context): Promise<Offer> {
  const { api, source } = context;
  const org = choose("organisation", await api.list("/orgs", named), source.org);
  const base = `/orgs/${part(org.id)}`;
  const collections = await api.list(`${base}/collections`, named);
  const chosen = source.collection ? choose("collection", collections, source.collection) : undefined;
  const filter = { ...(chosen && { collectionId: chosen.id }), ...(source.crawl && { ids: source.crawl }) };
  const listed = await api.list(`${base}/all-crawls`, itemSchema, { ...filter, sortDirection: "1" });
  const items = listed.filter(({ id }) => !source.crawl || id === source.crawl);
  const into = source.into ?? folderFor(chosen ?? org);

  const offer: Offer = { crawls: [], passedOver: {} };
  for (const item of items) {
    const reason = reasonAgainst(item, source);
    if (reason) passOver(offer, reason);
    if (reason) continue;
    const parcels: Offer["crawls"][number]["parcels"] = async (isTaken, note) => {
      const found: Parcel[] = [];
      // Grows as it is walked. What a deduplicated crawl needs is taken whatever its score.
      const needed = new Set([item.id]);
      for (const id of needed) {
        const route = `${base}/all-crawls/${part(id)}/replay.json`;
        const own = await api.get(route, itemSchema.extend(resources)).catch((error) => {
          if (id === item.id || !(error instanceof NotFoundError)) throw error;
          note(
            `${item.id} needs the crawl ${id}, which Browsertrix has deleted, so it may replay with holes`,
          );
        });
        if (!own) continue;
        for (const required of own.requiresCrawls ?? []) needed.add(required);
        const collection = chosen ?? collections.find((one) => own.collectionIds?.includes(one.id));
        const facts = { crawl: id, crawlName: own.name, tags: own.tags, review: own.reviewStatus };
        const origin = { ...originFor(source, org.slug, collection), ...facts };
        found.unshift(...(await parcelsOf(context, own.resources, { route, into, origin }, isTaken)));
      }
      return found;
    };
    offer.crawls.push({ id: item.id, parcels });
  }
  return offer;
}

/** A public collection shows no states or scores: its owner has chosen what is in it. */
async function publicOffer(context: Context): Promise<Offer> {
  const { api, source } = context;
  const base = `/public/orgs/${part(source.org ?? "")}/collections`;
  const read = (slug: string) => api.get(`${base}/${part(slug)}`, named.extend(resources));
  // An unlisted collection is in no listing, and answers only to its slug.
  const unlessAbsent = (error: unknown) =>
    error instanceof NotFoundError ? undefined : Promise.reject(error);
  const direct = source.collection ? await read(source.collection).catch(unlessAbsent) : undefined;
  const listed = direct ? [direct] : await api.list(base, named);
  const chosen =
    direct || !source.collection ? listed : [choose("public collection", listed, source.collection)];

  const crawls: Offer["crawls"] = [];
  for (const { slug = "" } of chosen) {
    const collection = direct ?? (await read(slug));
    for (const crawl of new Set(collection.resources.map(({ crawlId }) => crawlId))) {
      if (source.crawl && crawl !== source.crawl) continue;
      const own = collection.resources.filter(({ crawlId }) => crawlId === crawl);
      const origin = { ...originFor(source, source.org, collection), crawl };
      const place = { route: `${base}/${part(slug)}`, into: source.into ?? folderFor(collection), origin };
      crawls.push({ id: `${slug}/${crawl}`, parcels: (isTaken) => parcelsOf(context, own, place, isTaken) });
    }
  }
  return { crawls, passedOver: {} };
}

function reasonAgainst({ state, reviewStatus }: Item, source: BrowsertrixSource): string | undefined {
  if (!FINISHED.test(state)) return FAILED.test(state) ? "failed or cancelled" : "not finished";
  if (!reviewStatus) return source.includeUnreviewed ? undefined : "not reviewed";
  return reviewStatus < (source.minReview ?? 1) ? `reviewed below ${source.minReview}` : undefined;
}

function choose(noun: string, all: Named[], wanted?: string): Named {
  const exact = all.filter(({ id, slug }) => wanted === undefined || id === wanted || slug === wanted);
  const [found, other] = exact.length > 0 ? exact : all.filter(({ name }) => name === wanted);
  if (found && !other) return found;
  const problem = found ? `Say which ${noun} is meant` : `There is no ${noun}${wanted ? ` "${wanted}"` : ""}`;
  throw new SetupError(
    `${problem}. Browsertrix lists: ${all.map(({ slug, id }) => slug ?? id).join(", ") || "none"}`,
  );
}

/** The prefix keeps it out of a published collection that happens to have the same name. */
function folderFor({ slug, id }: Named): string {
  return safeName(`browsertrix-${slug ?? id}`);
}

function originFor({ host }: BrowsertrixSource, org?: string, collection?: Named): Origin {
  const { id, name, description } = collection ?? {};
  return {
    service: "Browsertrix",
    host,
    org,
    collection: id,
    collectionName: name,
    collectionDescription: description,
  };
}

async function parcelsOf(
  { holdings, api, source }: Context,
  all: Resource[],
  { route, into, origin }: { route: string; into: string; origin: Origin },
  isTaken: IsTaken,
): Promise<Parcel[]> {
  const parcels: Parcel[] = [];
  for (const resource of all.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
    const { hash, size } = resource;
    const id = hashOf([source.host, origin.crawl, resource.name, hash]);
    if (await isTaken(id)) continue;
    const safe = safeName(resource.name);
    const name = isArchiveKey(safe) ? safe : `${safe}.wacz`;
    if (!/^[0-9a-f]{64}$/.test(hash)) throw new Error(`Browsertrix gives no SHA-256 for ${name}`);
    const file = { route, name: resource.name, hash };
    const { get, url } = api.fileAt(file, resource);
    const write: Parcel["write"] = async function* ({ state, sink }) {
      const bytes = await checkedBytes({ name, size, checksums: { sha256: hash } }, get, state);
      for await (const chunk of bytes.from()) {
        await sink(chunk);
        yield bytes.save;
      }
    };
    const link: Parcel["link"] = async (note) => {
      const probed = await probe(get);
      if (extentOf(probed).size !== size) throw new Error(`${name} has not the size that Browsertrix gives`);
      const obstacle = await browserObstacle(holdings.upstream, await url(), probed);
      if (obstacle) note(relayWarning(name, obstacle));
      const origin = obstacle ? undefined : probed.url.origin;
      return { size, tag: tagOf(probed), to: { host: source.host, file }, origin };
    };
    parcels.push({
      files: [id],
      collection: into,
      name,
      size,
      sha256: hash,
      origin,
      write,
      ...(source.stream && { link }),
    });
  }
  return parcels;
}
