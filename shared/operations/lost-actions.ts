import pMap from "p-map";
import { MARK, type Mark } from "../catalog/action-log.ts";
import { actionName, furthest, lastNumber, lossOf, numberOf } from "../catalog/action-numbers.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { isDamaged } from "../catalog/damage.ts";
import { type Action, applyActions, type RecordedAction } from "../model/actions.ts";
import { hasReaders } from "./import-curation.ts";

/** Actions by name. */
export type Log = Map<string, RecordedAction>;

export interface Mending {
  by: string;
  /** The curator knows that no lost decision narrowed a collection's access. */
  keepAccess?: boolean;
}

/** A collection that was made private, and the access that it had. */
export interface Closed {
  collection: string;
  access?: string;
  readers?: string;
}

/** Takes a damaged object for an absent one. */
export async function readIfSound<Value>(catalog: Catalog, key: string): Promise<Value | undefined> {
  return isDamaged(key, await catalog.store.get(key)) ? undefined : catalog.read<Value>(key);
}

/**
 * Makes ready for a backup's actions, before any is put back, so that no reader acts on them alone.
 * `finish` is for when they are back.
 */
export async function prepareForActions(catalog: Catalog, theirs: Log, mending: Mending) {
  const { mark, witness, log: ours, damaged } = await survey(catalog);
  const all = new Map([...theirs, ...ours]);
  const names = [...new Set([...all.keys(), ...damaged])];
  const lost = lossOf(names, mark).count + damaged.filter((name) => !all.has(name)).length;

  // A log that lost its mark too has used numbers again. What it recorded since must still come last.
  const returning = lastNumber([...theirs.keys()].filter((name) => !ours.has(name)));
  const newer = [...ours].filter(([name]) => !theirs.has(name));
  const reused = newer.some(([name]) => numberOf(name) <= returning);
  const repeated = reused ? [...new Map(newer.map(([, one]) => [JSON.stringify(one), one])).values()] : [];

  // Only a mark that has outlived the loss can show that the backup has every decision.
  const closed =
    !mark || reused || lossOf(names, witness).count > lost
      ? toClose([...inOrder(all), ...repeated], mending)
      : [];
  const added = await append(catalog, lastNumber(names, mark), [...repeated, ...closings(closed, mending)]);
  const count = Math.max(mark?.count ?? 0, names.length) + added.length;
  const reached = { last: lastNumber([...names, ...added], mark), count };
  return { closed, lost, finish: () => catalog.log.restart(reached) };
}

/** Goes on without the actions that are lost or damaged. A note takes the place of each. */
export async function acceptLoss(catalog: Catalog, mending: Mending) {
  const { mark, witness, log, damaged } = await survey(catalog);
  const extent = furthest(mark, witness);
  const names = [...log.keys(), ...damaged];
  const { numbers, count } = lossOf(names, extent);
  const lost = count + damaged.length;
  if (lost === 0) return { lost, closed: [] };
  // First, as readers come back with the last gap that is filled.
  const closed = toClose(inOrder(log), mending);
  const added = await append(catalog, lastNumber(names, extent), closings(closed, mending));
  for (const name of damaged)
    await catalog.store.put(`damaged/${name}`, (await catalog.store.get(`actions/${name}.json`)) ?? "");
  const last = lastNumber([...names, ...added], extent);
  const note = stamped({ kind: "request", what: "accept", subject: "the loss of an action" }, mending);
  for (const name of [...damaged, ...numbers.map(actionName)])
    await catalog.write(`actions/${name}.json`, note);
  await catalog.log.restart({ last, count: names.length + added.length + numbers.length });
  return { lost, closed };
}

async function survey(catalog: Catalog) {
  const mark = await readIfSound<Mark>(catalog, MARK);
  const witness = await catalog.log.snapshots.witness();
  const names = await catalog.names("actions/");
  const read = (name: string) => readIfSound<RecordedAction>(catalog, `actions/${name}.json`);
  const actions = await pMap(names, read, { concurrency: 32 });
  const log: Log = new Map(names.flatMap((name, i) => (actions[i] ? [[name, actions[i]] as const] : [])));
  return { mark, witness, log, damaged: names.filter((name) => !log.has(name)) };
}

const inOrder = (log: Log) => [...log].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, action]) => action);

const stamped = (action: Action, { by }: Mending) => ({ ...action, at: new Date().toISOString(), by });

function toClose(actions: Action[], { keepAccess }: Mending): Closed[] {
  return [...applyActions(actions).collections]
    .filter(([, fields]) => !keepAccess && hasReaders(fields))
    .map(([collection, { access, readers }]) => ({ collection, access, readers }));
}

function closings(closed: Closed[], mending: Mending): RecordedAction[] {
  return closed.map(({ collection }) =>
    stamped({ kind: "set-collection", collection, fields: { access: "private", readers: "" } }, mending),
  );
}

async function append(catalog: Catalog, last: number, actions: RecordedAction[]): Promise<string[]> {
  const names: string[] = [];
  for (const action of actions) {
    const name = actionName(last + names.length + 1);
    await catalog.write(`actions/${name}.json`, action);
    names.push(name);
  }
  return names;
}
