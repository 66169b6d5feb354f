import type { Entry } from "./entry.ts";

const UUID = /^urn:uuid:[0-9a-f-]{36}$/i;

/** Replaces names and URIs with counted ids: equal ones stay equal, and unlike hashes they cannot be guessed at. */
export function neutraliser(): (entry: Entry) => void {
  const uri = counter("uri");
  const key = counter("key");
  const member = counter("member");
  const record = counter("record");
  const id = (value: string | null) => (value && !UUID.test(value) ? record(value) : value);
  return (entry) => {
    entry.file_name = entry.file_id;
    entry.member_name &&= member(`${entry.file_id} ${entry.member_name}`);
    entry.record_id = id(entry.record_id);
    entry.target_uri &&= uri(entry.target_uri);
    entry.uri_key &&= key(entry.uri_key);
    for (const link of entry.links) link.record_id = id(link.record_id);
    for (const repair of entry.repairs) {
      if (repair.field !== "target_uri") continue;
      repair.used = entry.target_uri ?? "";
      repair.raw = `<${repair.used}>`;
    }
  };
}

function counter(prefix: string): (value: string) => string {
  const numbers = new Map<string, number>();
  return (value) => {
    if (!numbers.has(value)) numbers.set(value, numbers.size + 1);
    return `${prefix}-${numbers.get(value)}`;
  };
}
