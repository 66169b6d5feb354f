import { ENGLISH } from "./english.ts";

/** A record stays small, whatever an archive or a server puts in a name. */
const LONGEST_VALUE = 1000;

type Code = keyof typeof ENGLISH;
type Value = string | number | Message | Value[];
type NamesIn<Template> = Template extends `${string}{${infer Name}}${infer Rest}`
  ? Name | NamesIn<Rest>
  : never;
type ValuesOf<Template> = [NamesIn<Template>] extends [never] ? [] : [Record<NamesIn<Template>, Value>];

/** Text that is shown as it is: a curator's words, a library's error, or a sentence that catalog format 1 stored. */
type Verbatim = string & { readonly isVerbatim: true };

/** What Carrel stores in place of a sentence. It is plain JSON. */
export type Message = Coded | Verbatim;
export type Coded = { code: Code; values?: Record<string, Value> };

export function msg<Own extends Code>(code: Own, ...[given]: ValuesOf<(typeof ENGLISH)[Own]>): Coded {
  if (!given) return { code };
  const clipped = (value: Value) => (typeof value === "string" ? value.slice(0, LONGEST_VALUE) : value);
  const values = Object.entries<Value>(given).map(([name, value]) => [name, clipped(value)]);
  return { code, values: Object.fromEntries(values) };
}

export const verbatim = (text: string) => text as Message;

export function english(value: Value): string {
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return value.map(english).join(", ");
  // A later Carrel may store new codes in the same format.
  const template: string | undefined = ENGLISH[value.code];
  return (
    template?.replace(/\{(\w+)\}/g, (_, name) => english(value.values?.[name] ?? "")) ?? JSON.stringify(value)
  );
}

/** For JSON output, which has English in the place of each stored message. */
export const inEnglish = (message: Message) => verbatim(english(message));

export function distinct(messages: Message[]): Message[] {
  return [...new Map(messages.map((message) => [JSON.stringify(message), message])).values()];
}
