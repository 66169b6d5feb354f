import pMap from "p-map";
import type { Catalog } from "../catalog/catalog.ts";
import { randomId } from "../ids.ts";
import type { FixityEvent, NewEvent } from "./event.ts";

const folderOf = (crawl: string) => `fixity/${crawl}/events/`;

/** A crawl's events, oldest first. */
export async function eventsOf(catalog: Catalog, crawl: string): Promise<FixityEvent[]> {
  const read = (name: string) => catalog.read<FixityEvent>(`${folderOf(crawl)}${name}.json`);
  const events = await pMap(await catalog.names(folderOf(crawl)), read, { concurrency: 16 });
  return events.filter((event) => event !== undefined);
}

/** Each event is a new object, numbered after those before it, so that neither a race nor a slow clock can hide one. */
export async function recordEvent(catalog: Catalog, crawl: string, event: NewEvent): Promise<FixityEvent> {
  const last = (await catalog.names(folderOf(crawl))).at(-1) ?? "0";
  const id = `${String(Number.parseInt(last, 10) + 1).padStart(6, "0")}-${randomId()}`;
  const recorded = { id, at: new Date().toISOString(), ...event };
  await catalog.write(`${folderOf(crawl)}${id}.json`, recorded);
  return recorded;
}
