import pMap from "p-map";
import { BadInputError, LimitError } from "../base/errors.ts";
import type { Message } from "../base/messages.ts";
import type { Part } from "../catalog/fixity-inventory.ts";
import { LIMITS } from "../formats/limits.ts";
import { asCount, asList, asObject, asText, type JsonObject } from "../formats/loose-json.ts";
import { type RangeSource, sliceSource } from "../formats/range-source.ts";
import { layoutOf } from "../formats/wacz/layout.ts";
import { readObject } from "../formats/wacz/manifest.ts";
import { digestInHex } from "../formats/warc/digest.ts";
import { readDirectory } from "../formats/zip/directory.ts";
import { LOCAL_HEADER, locate, STORED } from "../formats/zip/member.ts";
import { type Algorithm, isAlgorithm } from "../hashing/hasher.ts";

const BY_LENGTH: Record<number, Algorithm> = { 32: "md5", 40: "sha1", 64: "sha256", 128: "sha512" };
/** The versions that hash each block of a WARC twice. */
const FAULTY_JS_WACZ = /js-wacz 0\.[01]\./;

export interface Declared {
  /** Absent if the hash is of no kind that Carrel knows. */
  algorithm?: Algorithm;
  hex: string;
}

export interface Resource {
  name: string;
  hash?: Declared;
  bytes?: number;
}

/** One WACZ: the file itself, or one inside it. */
export interface Package {
  /** Null for the file itself. */
  name: string | null;
  parts: Part[];
  /** Why its ZIP directory cannot be read. */
  broken?: Message;
  /** Why it was not looked into. */
  overLimit?: Message;
  manifest?: { created?: string; resources: Resource[] };
  digest?: { hash?: Declared; signedData?: JsonObject };
}

/** What the ZIP directories and manifests say, the outermost first. A file that is no ZIP has no packages. */
export async function packagesOf(file: RangeSource): Promise<Package[]> {
  const isZip = file.size >= 4 && (await file.read(0, 4)).equals(LOCAL_HEADER);
  return isZip ? packagesIn(file, { name: null, start: 0, size: file.size }, 0) : [];
}

export function partsOf(packages: readonly Package[]): Part[] {
  return packages.flatMap(({ parts }) => parts);
}

/** A failure of the disk or the network is no evidence about the file, and goes on up. */
export function faultOf(error: unknown): Message {
  if (error instanceof BadInputError) return error.reason;
  throw error;
}

async function packagesIn(
  file: RangeSource,
  { name, start, size }: { name: string | null; start: number; size: number },
  depth: number,
): Promise<Package[]> {
  const zip = sliceSource(file, start, size);
  const prefix = name === null ? "" : `${name}/`;
  const own: Package = { name, parts: [] };
  const entries = await readDirectory(zip).catch((error) => {
    own[error instanceof LimitError ? "overLimit" : "broken"] = faultOf(error);
    return [];
  });
  const layout = layoutOf(entries);
  const roles = new Map<unknown, Part["role"]>([
    ...layout.warcs.map((entry) => [entry, "warc"] as const),
    ...layout.indexes.map((entry) => [entry, "index"] as const),
    ...layout.packages.map((entry) => [entry, "package"] as const),
    [layout.manifest?.name.endsWith(".json") && layout.manifest, "manifest"],
    [layout.digest, "digest"],
  ]);
  own.parts = await pMap(
    entries,
    async (entry): Promise<Part> => {
      const member = await locate(zip, entry).catch((error) => ({
        ...entry,
        start: 0,
        fault: faultOf(error),
      }));
      const role = layout.names.has(entry.name) ? roles.get(entry) : "litter";
      return { ...member, name: prefix + entry.name, start: start + member.start, role };
    },
    { concurrency: 16 },
  );

  const read = async (role: Part["role"]) => {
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

  const inner = own.parts.filter(
    ({ role, method, fault }) => role === "package" && method === STORED && !fault,
  );
  const nested = (part: Part) => (depth < LIMITS.nesting ? packagesIn(file, part, depth + 1) : []);
  return [own, ...(await pMap(inner, nested, { concurrency: 4 })).flat()];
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

function declared(value: unknown, hashing?: string): Declared | undefined {
  const written = asText(value);
  if (!written) return undefined;
  const hex = digestInHex(written);
  const label = (/^([\w-]+):/.exec(written)?.[1] ?? hashing)?.toLowerCase().replace("-", "");
  const algorithm = label ?? BY_LENGTH[hex.length] ?? "sha256";
  return { algorithm: isAlgorithm(algorithm) ? algorithm : undefined, hex };
}
