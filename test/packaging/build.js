import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { vi } from "vitest";
import { CDXIndexer } from "warcio";
import { collect } from "../../shared/formats/byte-reader.ts";
import { chunksOf } from "../../shared/formats/range-source.ts";
import { readDirectory } from "../../shared/formats/zip/directory.ts";
import { contentOf, locate } from "../../shared/formats/zip/member.ts";
import { freshWriterState, WaczWriter } from "../../shared/packaging/wacz-writer.ts";
import { FolderStore } from "../../shared/storage/folder-store.ts";
import { bufferSource } from "../support/buffer-source.js";
import { page } from "../support/wacz.js";

const A = "https://a.example/";

/** Records for which the lines of warcio.js would spoil replay. */
export const MISREAD = [
  { url: "dns:a.example", block: Buffer.from("20080430204935\na.example. 60 IN A 192.0.2.1\n") },
  { url: `${A}after-dns`, html: page("After", "All about voles") },
  { url: `${A}moved`, status: 301, headers: { Location: `${A}odd-request` } },
  { url: `${A}moved`, type: "metadata", mime: "text/anvl", body: "via: a note\r\n" },
  { url: `${A}odd-request`, html: page("Odd", "All about newts") },
  { url: `${A}odd-request`, type: "request", block: Buffer.from("HTTP/1.1 200 OK\r\nAccept: */*\r\n\r\n") },
].map((spec) => ({ ...spec, version: "0.17" }));

export function inputOf(name, bytes, more) {
  const open = (start) => chunksOf(bufferSource(name, bytes), start, 1 << 14);
  return { name, size: bytes.length, seekable: true, open, ...more };
}

/** The WACZ of some inputs. With `stepsATurn`, the writer is saved, dropped and made again that often. */
export async function built(inputs, { stepsATurn, ...packing } = {}) {
  const folder = await mkdtemp(join(tmpdir(), "carrel-writer-"));
  const parts = [];
  const work = { store: new FolderStore(folder), prefix: "" };
  const sink = async (bytes) => void parts.push(bytes);
  let saved = JSON.stringify(freshWriterState(new Date("2025-01-01")));
  try {
    for (let more = true; more; ) {
      const options = { inputs, metadata: {}, sink, work, resumable: Boolean(stepsATurn), ...packing };
      const writer = new WaczWriter(options, JSON.parse(saved));
      let steps = 0;
      more = false;
      for await (const _ of writer.steps()) {
        more = ++steps === stepsATurn;
        if (more) break;
      }
      if (more) await writer.save();
      saved = JSON.stringify(writer.state);
    }
    return Buffer.concat(parts);
  } finally {
    await rm(folder, { recursive: true });
  }
}

export async function unzipped(bytes) {
  const zip = bufferSource("built.wacz", bytes);
  const members = {};
  for (const entry of await readDirectory(zip))
    members[entry.name] = await collect(contentOf(zip, await locate(zip, entry)), 1 << 30);
  return members;
}

export const linesIn = (bytes) => bytes.toString().split("\n").slice(0, -1);

export function indexIn(members) {
  return linesIn(members["indexes/index.cdxj"] ?? gunzipSync(members["indexes/index.cdx.gz"]));
}

/** What warcio.js makes of a WARC. */
export async function warcioIndex(filename, bytes) {
  const lines = [];
  const out = { write: (line) => lines.push(line.trimEnd()) };
  // It complains of each record that it has read past.
  const complaints = vi.spyOn(console, "warn").mockImplementation(() => {});
  await new CDXIndexer({ format: "cdxj" }).writeAll([{ filename, reader: [bytes] }], out);
  complaints.mockRestore();
  return lines.sort();
}
