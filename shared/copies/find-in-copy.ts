import { gunzipSync } from "node:zlib";
import { LRUCache } from "lru-cache";
import { getSurt } from "warcio/utils";
import { askedKey } from "../access/withdrawn.ts";
import { BadInputError } from "../errors.ts";
import { type CdxLine, CdxParser } from "../formats/cdx.ts";
import { type RangeSource, sliceSource } from "../formats/range-source.ts";
import { parseTime } from "../formats/timestamp.ts";
import { readDirectory } from "../formats/zip/directory.ts";
import { type Entry, locate, STORED } from "../formats/zip/member.ts";
import type { Capture } from "../search/documents.ts";
import type { ObjectStore, StoredObject } from "../storage/object-store.ts";

const directories = new LRUCache<string, Entry[]>({
  maxSize: 100_000,
  sizeCalculation: ({ length }) => length + 1,
});

/** Where a member's bytes begin, which only its local header says. */
const starts = new WeakMap<Entry, number>();

/** Where a capture's record lies in an access copy, by the copy's own index. */
export async function findInCopy(derived: ObjectStore, copy: StoredObject, capture: Capture) {
  const zip = derived.open(copy);
  const find = (name: string) => storedMember(zip, `${copy.key} ${copy.tag}`, name);
  const open = async (name: string) => {
    const member = await find(name);
    return member && sliceSource(zip, member.start, member.size);
  };
  const { filename, offset = 0, length = 0 } = bestOf(await linesNear(open, capture), capture) ?? {};
  const warc = filename && (await find(`archive/${filename}`));
  return warc ? { start: warc.start + offset, length } : undefined;
}

/** `id` stands for the ZIP's bytes. */
async function storedMember(zip: RangeSource, id: string, name: string) {
  try {
    const entries = directories.get(id) ?? (await readDirectory(zip));
    directories.set(id, entries);
    const entry = entries.find((other) => other.name === name);
    if (entry?.method !== STORED) return undefined;
    const start = starts.get(entry) ?? (await locate(zip, entry)).start;
    starts.set(entry, start);
    return { start, size: entry.size };
  } catch (error) {
    if (!(error instanceof BadInputError)) throw error;
    return undefined;
  }
}

/** The lines of a copy's index that have the capture's URL. A request's body may lie anywhere in its key's query. */
async function linesNear(
  member: (name: string) => Promise<RangeSource | undefined>,
  { url, method }: Capture,
) {
  const prefix = method ? getSurt(url).replace(/\?.*/s, "") : `${getSurt(url)} `;
  const textOf = async (source?: RangeSource) => (await source?.read(0, source.size))?.toString() ?? "";
  const texts = [await textOf(await member("indexes/index.cdxj"))];
  const blocks = (await textOf(await member("indexes/index.idx"))).split("\n").slice(1, -1);
  const packed = await member("indexes/index.cdx.gz");
  for (const [i, block] of blocks.entries()) {
    const mayHold = (block < prefix || block.startsWith(prefix)) && (blocks[i + 1] ?? prefix) >= prefix;
    if (!mayHold || !packed) continue;
    const { offset, length } = JSON.parse(block.slice(block.lastIndexOf(" {")));
    texts.push(gunzipSync(await packed.read(offset, length)).toString());
  }
  const parser = new CdxParser();
  const lines = texts.flatMap((text) => text.split("\n")).filter((line) => line.startsWith(prefix));
  return lines.flatMap((line) => parser.parse(line) ?? []);
}

/** Of the lines with the capture's URL, method and second, the one most like it. */
function bestOf(lines: CdxLine[], capture: Capture): CdxLine | undefined {
  const { timestamp, url, method, requestBody, mime, digest } = capture;
  const second = timestamp.slice(0, 19);
  const likeness = (line: CdxLine) =>
    Number(line.url === url) +
    Number(line.requestBody === requestBody) +
    Number(line.mime === mime) +
    Number(line.digest && digest.endsWith(line.digest));
  return lines
    .filter((line) => parseTime(line.time).timestamp.startsWith(second))
    .filter((line) => line.method === method && askedKey(line.url) === askedKey(url))
    .sort((a, b) => likeness(b) - likeness(a))[0];
}
