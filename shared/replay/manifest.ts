import pMap from "p-map";
import type { Scope } from "../access/scope.ts";
import { type Crawl, fileNameOf } from "../catalog/crawl.ts";
import { hashOf } from "../ids.ts";
import type { SearchIndex } from "../search/search-index.ts";
import { filePath } from "../web/addresses.ts";

/** One WACZ that ReplayWeb.page may open. */
export interface Member {
  name: string;
  path: string;
  hash: string;
}

/**
 * What one crawl needs in order to replay. ReplayWeb.page merges the members that it opens into one index,
 * keyed by URL and time, so any other crawl listed here could take the place of this one's captures.
 */
export interface Manifest {
  crawl: Crawl;
  /** Changes with any member, because a browser never reads a manifest again. */
  version: string;
  resources: Member[];
  /** Names of the members that hold originals of its revisits, and that ReplayWeb.page would not think to open. */
  preload: string[];
  /** Whether members are opened only as they are needed, by way of the pages query. */
  lazy: boolean;
}

export function isHandedOut(crawl: Crawl): boolean {
  return crawl.status === "indexed";
}

export function canReplay(crawl: Crawl): boolean {
  return isHandedOut(crawl) && crawl.receipt?.replay.possible !== false;
}

export function memberHash(crawl: Crawl, inner?: string): string {
  return hashOf([crawl.id, crawl.revision, inner], 16);
}

export async function readManifest(
  index: SearchIndex,
  scope: Scope,
  id: string,
  replayUrl: string,
): Promise<Manifest | undefined> {
  const crawl = await index.crawl(scope, id);
  if (!crawl || !canReplay(crawl)) return undefined;
  const others = await pMap(crawl.dependsOn, (other) => index.crawl(scope, other), { concurrency: 16 });
  const needed = others
    .filter((other) => other !== undefined)
    .filter((other) => other.id !== id && canReplay(other));

  // A package's name becomes part of a URL, and is not found again if that escapes it.
  // ReplayWeb.page must then open the multi-WACZ by itself, which it does only when there is no pages query.
  const lazy = [crawl, ...needed].every(({ packages }) => !/[^!-~]|["<>`]/.test(packages.join("")));

  // A revisit names its original's file, so names are kept. Of two alike, the original's goes first.
  const taken = new Set<string>();
  const membersOf = (holder: Crawl): Member[] =>
    (lazy && holder.packages.length > 0 ? holder.packages : [undefined]).map((inner) => {
      const hash = memberHash(holder, inner);
      const fileName = inner?.slice(inner.lastIndexOf("/") + 1) ?? fileNameOf(holder);
      const name = taken.has(fileName) ? `${hash}-${fileName}` : fileName;
      taken.add(name);
      return { name, hash, path: `${replayUrl}${filePath(holder)}${inner ? `#!/${inner}` : ""}` };
    });
  const originals = needed.flatMap(membersOf);
  // Packages are read through a member whose name is its own URL.
  const containers = [crawl, ...needed]
    .filter(({ packages }) => lazy && packages.length > 0)
    .map((holder) => {
      const path = replayUrl + filePath(holder);
      return { name: path, path, hash: memberHash(holder) };
    });
  const resources = [...membersOf(crawl), ...originals, ...containers];
  const preload = originals
    .map(({ name }) => name)
    .filter((name) => !crawl.provenance?.requires.includes(name));
  return { crawl, version: hashOf([JSON.stringify(resources)], 12), resources, preload, lazy };
}

/** With a member's hash, that member is opened and no other. Without, the preloads are read first. */
export function viewerTime({ crawl, preload, lazy }: Manifest, digits: string, inner?: string): string {
  return lazy && preload.length === 0 ? `:${memberHash(crawl, inner)}/${digits}` : digits;
}
