import type { ObjectStore } from "./object-store.ts";

export async function readJson<Value>(store: ObjectStore, key: string): Promise<Value | undefined> {
  const bytes = await store.get(key);
  return bytes && JSON.parse(bytes.toString());
}
