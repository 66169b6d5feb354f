import { hashOf } from "../base/ids.ts";
import type { Holdings } from "../crawls/carrel.ts";
import { announceRules } from "../crawls/rules.ts";
import { AWAITING_REVIEW, type CollectionFields, type Curation, removalsOf } from "../model/actions.ts";
import { collectionOf } from "../model/archive-key.ts";
import type { Crawl } from "../model/crawl.ts";
import { inForce } from "../model/withdrawn.ts";

export interface Arrival {
  collection: string;
  /** The sum of the export's actions. */
  theirs: Curation;
  /** The ids of the crawls that are new here. */
  ids: string[];
  by: string;
}

export const hasReaders = ({ access, readers }: CollectionFields = {}) =>
  access === "public" || (access === "private" && Boolean(readers));

/** Records what curators said elsewhere, such that nothing said here is undone and nothing comes into wider view. */
export async function importCuration(holdings: Holdings, arrival: Arrival): Promise<void> {
  const { catalog } = holdings;
  const { collection, theirs, ids, by } = arrival;
  const ours = await catalog.curation();
  // The same name may mean other people in another installation's sign-in.
  const { readers, removed, ...given } = theirs.collections.get(collection) ?? {};
  if ((given.access === "public" || given.downloads) && (await holdsAnyOf(holdings, collection))) {
    if (given.access === "public") given.access = undefined;
    given.downloads = undefined;
  }
  const fields = unsaid(given, ours.collections.get(collection));
  if (fields) await catalog.record({ kind: "set-collection", collection, fields }, by);

  const review = ours.collections.get(collection)?.holdNew ? [AWAITING_REVIEW] : [];
  for (const crawl of ids) {
    const fields = unsaid(theirs.crawls.get(crawl) ?? {}, ours.crawls.get(crawl));
    if (fields) await catalog.record({ kind: "set-crawl", crawl, fields }, by);
    for (const removal of removalsOf(theirs, crawl).slice(removalsOf(ours, crawl).length)) {
      const { key, reason, copyOf } = removal;
      await catalog.record(
        { kind: "remove-crawls", crawls: [{ crawl, key }], reason, copyOf },
        removal.by,
        removal.at,
      );
      if (removal !== theirs.removals.get(crawl)) await catalog.record({ kind: "revive-crawl", crawl }, by);
    }
    for (const holder of new Set([...(theirs.holds.get(crawl) ?? []), ...review])) {
      // An open collection of the same name would lift the hold. No collection's id has a slash.
      const heldBy = hasReaders(ours.collections.get(holder)) ? `imported/${holder}` : holder;
      if (!ours.holds.get(crawl)?.includes(heldBy))
        await catalog.record({ kind: "hold-crawl", crawl, heldBy }, by);
    }
  }
  await importRestrictions(holdings, arrival, ours);
  // Every reader must know of the rules before there is anything to see.
  if (ids.length > 0) await announceRules(holdings);
}

async function importRestrictions({ catalog }: Holdings, { theirs, ids }: Arrival, ours: Curation) {
  const standing = new Map(inForce(ours).map((rule) => [rule.id, rule]));
  const binding = new Set(inForce(theirs));
  for (const given of theirs.restrictions.values()) {
    const { id, at, by, crawls, lifted, ...rule } = given;
    // One that has ended comes for the record. If it is known here, it ends only when a curator here says so.
    const hasEnded = !binding.has(given);
    if (hasEnded && standing.has(id)) continue;
    let restriction = id;
    // One that was lifted here was not lifted for the crawls that now arrive.
    while (!hasEnded && ids.length > 0 && ours.restrictions.has(restriction) && !standing.has(restriction))
      restriction = hashOf([restriction], 8);
    const known = ours.restrictions.get(restriction);
    if (!known) await catalog.record({ kind: "add-restriction", restriction, rule, lifted }, by, at);
    const covered = known?.crawls ?? [rule.crawl];
    for (const crawl of crawls.filter((one) => !covered.includes(one)))
      await catalog.record({ kind: "extend-restriction", restriction, crawl }, by, at);
    if (lifted && !known)
      await catalog.record({ kind: "lift-restriction", restriction }, lifted.by, lifted.at);
  }
}

/** A rule for a crawl is one for its bytes, which may be here already under another id. */
export async function restrictTwins({ catalog }: Holdings, imported: Crawl[], by: string): Promise<void> {
  for (const { id: restriction, crawls } of inForce(await catalog.curation())) {
    const twins = new Set<string>();
    for (const { fingerprint } of imported.filter(({ id }) => crawls.includes(id)))
      for (const twin of await catalog.names(`fingerprints/${fingerprint}/`)) twins.add(twin);
    for (const crawl of twins)
      if (!crawls.includes(crawl))
        await catalog.record({ kind: "extend-restriction", restriction, crawl }, by);
  }
}

function unsaid<Fields extends object>(given: Fields, said?: Fields): Fields | undefined {
  const entries = Object.entries(given).filter(
    ([name, value]) => value !== undefined && !(name in (said ?? {})),
  );
  return entries.length > 0 ? (Object.fromEntries(entries) as Fields) : undefined;
}

async function holdsAnyOf({ archive, catalog }: Holdings, collection: string): Promise<boolean> {
  for await (const { key } of archive.list("")) if (collectionOf(key) === collection) return true;
  return (await catalog.crawls()).some((crawl) => crawl.collection === collection);
}
