import { Readable } from "node:stream";
import { hashOf } from "../base/ids.ts";
import type { Parts } from "../crawls/carrel.ts";
import { sliceSource } from "../formats/range-source.ts";
import {
  locateAll,
  type Pending,
  walkPackages,
  wholeWalk,
  type ZipPlace,
  type Zips,
} from "../formats/wacz/walk.ts";
import { type Member, wholeFile } from "../formats/zip/member.ts";
import { isBareKey } from "../model/archive-key.ts";
import { type Crawl, fileNameOf } from "../model/crawl.ts";
import { SpillLostError } from "../storage/spill.ts";

/** The ZIPs of a crawl's file. Deflated ones are unpacked into `folder`, in `derived/`. */
export function zipsOf(
  { archive, derived }: Parts<"archive" | "derived">,
  crawl: Crawl,
  folder: string,
): Zips {
  return {
    salvages: true,
    async open({ workFile, start, size }) {
      if (!workFile) return sliceSource(archive.open(crawl.source), start, size);
      const object = await derived.head(workFile);
      if (!object) throw new SpillLostError(`${workFile} has vanished from ${derived.location}`);
      return sliceSource(derived.open(object), start, size);
    },
    async unpack({ path, workFile, start }, content) {
      const unpacked = `${folder}packages/${hashOf([...path, workFile, start])}`;
      await derived.create(unpacked, Readable.from(content, { objectMode: false }));
      return unpacked;
    },
  };
}

/** How far the search for a file's WARCs has come. Plain JSON. */
export interface WarcSearch {
  pending: Pending;
  warcs: (Member & { place: ZipPlace })[];
  /** How many WARCs and WACZs cannot be read, or may be cut short. */
  unreadable: number;
}

export function freshSearch(crawl: Crawl): WarcSearch {
  const { key, size } = crawl.source;
  if (!isBareKey(key)) return { pending: wholeWalk(size), warcs: [], unreadable: 0 };
  const warc = { ...wholeFile(size, fileNameOf(crawl)), place: { path: [], start: 0, size } };
  return { pending: [], warcs: [warc], unreadable: 0 };
}

/** Yields wherever `search` may be saved. */
export async function* findWarcs(zips: Zips, search: WarcSearch): AsyncGenerator<void> {
  for await (const found of walkPackages(zips, search.pending)) {
    if (!found) yield;
    else if ("refusal" in found) search.unreadable++;
    else {
      const warcs = await locateAll(found.zip, found.layout.warcs);
      for (const warc of warcs) if (!warc.fault) search.warcs.push({ ...warc, place: found.place });
      search.unreadable +=
        [...warcs, ...found.inner].filter(({ fault }) => fault).length + (found.salvaged ? 1 : 0);
    }
  }
}
