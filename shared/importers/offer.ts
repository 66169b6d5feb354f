import { isDeepStrictEqual } from "node:util";
import type { Message } from "../base/messages.ts";
import type { Origin } from "../model/origin.ts";
import type { Link } from "../remote/link.ts";
import type { ObjectStore } from "../storage/object-store.ts";

/** What a run lends to the crawls that it takes. */
export interface Taking {
  /** Whether an earlier run took an upstream file. */
  isTaken(file: string): Promise<boolean>;
  note(message: Message): void;
  force?: boolean;
  dryRun?: boolean;
}

/** A parcel cannot be made as it was offered, and its crawl now offers others. */
export class RepackError extends Error {}

/** What a service has for a source. */
export interface Offer {
  crawls: OfferedCrawl[];
  passedOver: { reason: Message; crawls: number }[];
}

export interface OfferedCrawl {
  id: string;
  /** Asked just before copying, as URLs expire. It leaves out what is taken. */
  parcels(taking: Taking): Promise<Parcel[]>;
}

/** What becomes one object in the archive. */
export interface Parcel {
  /** Lasting ids of the upstream files in it. */
  files: string[];
  collection: string;
  /** Safe as the last part of a key. */
  name: string;
  /** Of the upstream files. */
  size: number;
  /** Known only of a file that is copied as it is. */
  sha256?: string;
  origin: Origin;
  /** Writes the bytes, and throws unless all are as upstream says. Where it may stop, it yields what makes `state` true. */
  write(writing: Writing): AsyncGenerator<() => Promise<void> | void>;
  /** Given if it is to stay where it is. */
  link?(): Promise<Omit<Link, "key">>;
}

export interface Writing {
  /** Plain JSON that is kept between turns. Empty at first. */
  state: object;
  sink(bytes: Buffer): Promise<void>;
  work: { store: ObjectStore; prefix: string };
  note(message: Message): void;
}

export function passOver({ passedOver }: Offer, reason: Message): void {
  const counted = passedOver.find((one) => isDeepStrictEqual(one.reason, reason));
  if (counted) counted.crawls++;
  else passedOver.push({ reason, crawls: 1 });
}

/** A name from another host, as one part of a key on any file system. Ordinary names are unchanged. */
export function safeName(name: string): string {
  const plain = name.replace(/[/\\<>:"|?*\p{Cc}\p{Cf}\p{Cs}]/gu, "_").replace(/^[. ]|[. ]$/g, "_");
  const letters = [...plain];
  while (Buffer.byteLength(letters.join("")) > 200) letters.splice(Math.min(letters.length >> 1, 40), 1);
  return letters.join("") || "crawl";
}
