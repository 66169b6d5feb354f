import pMap from "p-map";
import { randomId } from "../base/ids.ts";
import { type Message, msg } from "../base/messages.ts";
import type { Crawl } from "../model/crawl.ts";
import type { FixityEvent, NewEvent } from "../model/fixity-event.ts";
import type { Catalog } from "./catalog.ts";

type Subject = Pick<Crawl, "id" | "fixity">;

const folderOf = ({ id }: Subject) => `fixity/${id}/events/`;
const numberOf = (id = "0") => Number.parseInt(id, 10);
const padded = (number: number) => String(number).padStart(6, "0");

/** A crawl's events, oldest first. A lost or damaged event may have set the baseline, so an UNREADABLE one replaces it. */
export async function eventsOf(catalog: Catalog, crawl: Subject): Promise<FixityEvent[]> {
  const read = async (id: string) => {
    const event = await catalog.readUnlessDamaged<FixityEvent>(`${folderOf(crawl)}${id}.json`);
    return { id, event: event?.type && event.at ? event : undefined };
  };
  const stored = await pMap(await idsOf(catalog, crawl), read, { concurrency: 16 });
  let near = stored.find(({ event }) => event)?.event;
  const doubt = (id: string, what: Message): FixityEvent => ({
    id,
    at: near?.at ?? crawl.fixity?.baseline?.at ?? new Date().toISOString(),
    key: near?.key ?? "",
    by: "schedule",
    type: "audit",
    result: "UNREADABLE",
    damage: [],
    doubt: true,
    note: msg("history-in-doubt", { cause: what }),
  });
  return stored.flatMap(({ id, event }, i) => {
    const next = padded(numberOf(stored[i - 1]?.id) + 1);
    const gap = numberOf(id) > numberOf(next);
    const lost = gap ? [doubt(next, msg("event-gone", { number: next, folder: folderOf(crawl) }))] : [];
    near = event ?? near;
    return [...lost, event ?? doubt(id, msg("event-unreadable", { folder: folderOf(crawl), id }))];
  });
}

/** Each event is a new object, numbered after those before it, so that neither a race nor a slow clock can hide one. */
export async function recordEvent(catalog: Catalog, crawl: Subject, event: NewEvent): Promise<FixityEvent> {
  const id = `${padded(numberOf((await idsOf(catalog, crawl)).at(-1)) + 1)}-${randomId()}`;
  const recorded = { id, at: new Date().toISOString(), ...event };
  await catalog.write(`${folderOf(crawl)}${id}.json`, recorded);
  return recorded;
}

/** The loss of the latest events leaves no gap, so the baseline event that the crawl's record names is always expected. */
async function idsOf(catalog: Catalog, crawl: Subject): Promise<string[]> {
  const ids = await catalog.names(folderOf(crawl));
  const named = crawl.fixity?.baseline?.event;
  return named && !ids.includes(named) ? [...ids, named].sort() : ids;
}
