import type { ObjectStore } from "./object-store.ts";

export async function readJson<Value>(store: ObjectStore, key: string): Promise<Value | undefined> {
  const bytes = await store.get(key);
  return bytes && JSON.parse(bytes.toString());
}

/** The objects under a prefix. `pattern` leaves out stray files, such as those that a file manager adds. */
export async function readAllJson<Value>(
  store: ObjectStore,
  prefix: string,
  pattern = /./,
): Promise<Value[]> {
  const found: (Value | undefined)[] = [];
  for await (const { key } of store.list(prefix))
    if (pattern.test(key)) found.push(await readJson(store, key));
  return found.filter((value) => value !== undefined);
}
