import * as z from "zod";
import { SetupError } from "../base/errors.ts";
import { type Message, msg } from "../base/messages.ts";
import type { BrowsertrixSource } from "../config/sources.ts";
import type { Carrel } from "../crawls/carrel.ts";
import type { Origin } from "../model/origin.ts";
import { maybe, words } from "../remote/api-reply.ts";
import { BrowsertrixApi, NotFoundError, resourceSchema } from "../remote/browsertrix-api.ts";
import { type Context, fileId, parcelsOf } from "./browsertrix-parcels.ts";
import { belongsIn } from "./needed-copies.ts";
import { type Offer, type Parcel, passOver, safeName } from "./offer.ts";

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

const part = encodeURIComponent;

export function browsertrixOffer(carrel: Carrel, source: BrowsertrixSource): Promise<Offer> {
  const context = { carrel, source, api: new BrowsertrixApi(carrel, source.host) };
  return source.public ? publicOffer(context) : memberOffer(context);
}

async function memberOffer(context: Context): Promise<Offer> {
  const { carrel, api, source } = context;
  const org = choose("organisation", await api.list("/orgs", named), source.org);
  const base = `/orgs/${part(org.id)}`;
  const collections = await api.list(`${base}/collections`, named);
  const chosen = source.collection ? choose("collection", collections, source.collection) : undefined;
  const filter = { ...(chosen && { collectionId: chosen.id }), ...(source.crawl && { ids: source.crawl }) };
  const listed = await api.list(`${base}/all-crawls`, itemSchema, { ...filter, sortDirection: "1" });
  const items = listed.filter(({ id }) => !source.crawl || id === source.crawl);
  const into = source.into ?? folderFor(chosen ?? org);

  const offer: Offer = { crawls: [], passedOver: [] };
  for (const item of items) {
    const reason = reasonAgainst(item, source);
    if (reason) passOver(offer, reason);
    if (reason) continue;
    const parcels: Offer["crawls"][number]["parcels"] = async (taking) => {
      const found: Parcel[] = [];
      // Grows as it is walked. What a deduplicated crawl needs is taken whatever its score.
      const needed = new Set([item.id]);
      for (const id of needed) {
        const route = `${base}/all-crawls/${part(id)}/replay.json`;
        const own = await api.get(route, itemSchema.extend(resources)).catch((error) => {
          if (id === item.id || !(error instanceof NotFoundError)) throw error;
          taking.note(msg("needed-deleted", { crawl: item.id, needed: id }));
        });
        if (!own) continue;
        for (const required of own.requiresCrawls ?? []) needed.add(required);
        const collection = chosen ?? collections.find((one) => own.collectionIds?.includes(one.id));
        const facts = { crawl: id, crawlName: own.name, tags: own.tags, review: own.reviewStatus };
        const neededBy = id === item.id ? undefined : item.id;
        const origin = { ...originFor(source, org.slug, collection), ...facts, neededBy };
        const parcels = await parcelsOf(context, own.resources, { route, into, origin }, taking);
        found.unshift(...parcels);
        if (neededBy || needed.size === 1 || parcels.length > 0) continue;
        // A crawl that a curator has removed, or put elsewhere, gets no copies here.
        const belong = own.resources.map((one) => belongsIn(carrel, { file: fileId(source, id, one), into }));
        if (!(await Promise.all(belong)).includes(true)) break;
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
    direct || !source.collection ? listed : [choose("public-collection", listed, source.collection)];

  const crawls: Offer["crawls"] = [];
  for (const { slug = "" } of chosen) {
    const collection = direct ?? (await read(slug));
    for (const crawl of new Set(collection.resources.map(({ crawlId }) => crawlId))) {
      if (source.crawl && crawl !== source.crawl) continue;
      const own = collection.resources.filter(({ crawlId }) => crawlId === crawl);
      const origin = { ...originFor(source, source.org, collection), crawl };
      const place = {
        route: `${base}/${part(slug)}`,
        into: source.into ?? folderFor(collection),
        origin,
      };
      crawls.push({ id: `${slug}/${crawl}`, parcels: (taking) => parcelsOf(context, own, place, taking) });
    }
  }
  return { crawls, passedOver: [] };
}

function reasonAgainst({ state, reviewStatus }: Item, source: BrowsertrixSource): Message | undefined {
  if (!FINISHED.test(state)) return FAILED.test(state) ? msg("failed-or-cancelled") : msg("not-finished");
  if (!reviewStatus) return source.includeUnreviewed ? undefined : msg("not-reviewed");
  return reviewStatus < (source.minReview ?? 1)
    ? msg("reviewed-below", { score: source.minReview ?? 1 })
    : undefined;
}

function choose(
  noun: "organisation" | "collection" | "public-collection",
  all: Named[],
  wanted?: string,
): Named {
  const exact = all.filter(({ id, slug }) => wanted === undefined || id === wanted || slug === wanted);
  const [found, other] = exact.length > 0 ? exact : all.filter(({ name }) => name === wanted);
  if (found && !other) return found;
  const kind = msg(noun);
  const absent = wanted ? msg("none-so-named", { kind, wanted }) : msg("none-at-all", { kind });
  const listed = all.length > 0 ? all.map(({ slug, id }) => slug ?? id) : msg("none");
  throw new SetupError(msg("choices", { cause: found ? msg("say-which", { kind }) : absent, listed }));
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
