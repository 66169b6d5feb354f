import { faultOf, LimitError } from "../base/errors.ts";
import type { Message } from "../base/messages.ts";
import type { HashedMember } from "../catalog/fixity-inventory.ts";
import { asCount, asList, asObject, asText, type JsonObject } from "../formats/loose-json.ts";
import { type RangeSource, sliceSource } from "../formats/range-source.ts";
import { readObject } from "../formats/wacz/manifest.ts";
import {
  locateAll,
  type Opened,
  type Refused,
  walkPackages,
  wholeWalk,
  type Zips,
} from "../formats/wacz/walk.ts";
import { ALGORITHMS, type Digest, digestInHex, HEX_LENGTHS, parseDigest } from "../formats/warc/digest.ts";
import { LOCAL_HEADER, STORED } from "../formats/zip/member.ts";

/** The versions that hash each block of a WARC twice. */
const FAULTY_JS_WACZ = /js-wacz 0\.[01]\./;

export interface Resource {
  name: string;
  hash?: Digest;
  bytes?: number;
}

/** One WACZ: the file itself, or one inside it. */
export interface Package {
  /** Null for the file itself. */
  name: string | null;
  parts: HashedMember[];
  /** Why its ZIP directory cannot be read. */
  broken?: Message;
  /** Why it was not looked into. */
  overLimit?: Message;
  manifest?: { created?: string; resources: Resource[] };
  digest?: { hash?: Digest; signedData?: JsonObject };
}

/** What the ZIP directories and manifests say, the outermost first. A file that is no ZIP has no packages. */
export async function packagesOf(file: RangeSource): Promise<Package[]> {
  const isZip = file.size >= 4 && (await file.read(0, 4)).equals(LOCAL_HEADER);
  if (!isZip) return [];
  const zips: Zips = { open: async ({ start, size }) => sliceSource(file, start, size) };
  const packages: Package[] = [];
  for await (const found of walkPackages(zips, wholeWalk(file.size)))
    if (found) packages.push(await describe(file, found));
  return packages;
}

export function partsOf(packages: readonly Package[]): HashedMember[] {
  return packages.flatMap(({ parts }) => parts);
}

async function describe(file: RangeSource, found: Opened | Refused): Promise<Package> {
  const { path, start } = found.place;
  const own: Package = { name: path.join("/") || null, parts: [] };
  if ("refusal" in found)
    return { ...own, [found.refusal instanceof LimitError ? "overLimit" : "broken"]: found.refusal.reason };
  const { zip, entries, layout } = found;
  const prefix = own.name === null ? "" : `${own.name}/`;
  const roles = new Map<unknown, HashedMember["role"]>([
    ...layout.warcs.map((entry) => [entry, "warc"] as const),
    ...layout.indexes.map((entry) => [entry, "index"] as const),
    ...layout.packages.map((entry) => [entry, "package"] as const),
    [layout.manifest?.name.endsWith(".json") && layout.manifest, "manifest"],
    [layout.digest, "digest"],
  ]);
  own.parts = (await locateAll(zip, entries)).map((member, i) => ({
    ...member,
    name: prefix + member.name,
    start: start + member.start,
    role: layout.names.has(member.name) ? roles.get(entries[i]) : "litter",
  }));

  const read = async (role: HashedMember["role"]) => {
    const part = own.parts.find((other) => other.role === role);
    if (!part || part.fault) return undefined;
    return readObject(file, part).catch((error) => void Object.assign(part, { fault: faultOf(error) }));
  };
  const [manifest, digest] = [await read("manifest"), await read("digest")];
  own.manifest = manifest && {
    created: asText(manifest.created),
    resources: asList(manifest.resources).flatMap((it) => resourceOf(asObject(it), prefix + layout.root)),
  };
  own.digest = digest && { hash: declared(digest.hash), signedData: asObject(digest.signedData) };
  chooseHashMethods(own, FAULTY_JS_WACZ.test(asText(manifest?.software) ?? ""));
  return own;
}

/** A stored member is hashed as its manifest did it, so that one sum serves that check and later pinpointing too. */
function chooseHashMethods({ parts, manifest }: Package, doubles: boolean): void {
  const algorithms = new Map(manifest?.resources.map(({ name, hash }) => [name, hash?.algorithm]));
  for (const part of parts) {
    if (part.method !== STORED || part.role === "manifest") continue;
    part.algorithm = algorithms.get(part.name);
    if (doubles && part.algorithm && part.role === "warc") part.form = "doubled";
  }
}

/** WACZ 1.0 kept a bare hash under `stats`, and named its algorithm beside it. */
function resourceOf(resource: JsonObject | undefined, root: string): Resource[] {
  const path = asText(resource?.path)?.replace(/^\.\//, "");
  if (!resource || !path) return [];
  const stats = asObject(resource.stats);
  const hash = declared(resource.hash ?? stats?.hash, asText(resource.hashing));
  return [{ name: root + path, hash, bytes: asCount(resource.bytes ?? stats?.bytes) }];
}

function declared(value: unknown, hashing?: string): Digest | undefined {
  const written = asText(value);
  if (!written) return undefined;
  const { length } = digestInHex(written);
  const byLength = ALGORITHMS.find((algorithm) => HEX_LENGTHS[algorithm] === length);
  return parseDigest(written, hashing ?? byLength ?? "sha256");
}
