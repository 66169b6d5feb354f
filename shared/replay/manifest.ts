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
  members: Member[];
  /** The members of the crawls that hold the originals of its revisits. */
  originals: Member[];
  /** Multi-WACZs, through which their members are read. */
  containers: Member[];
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

  // A revisit names its original's file, so names are kept. Of two alike, the original's goes first.
  const taken = new Set<string>();
  const membersOf = (holder: Crawl): Member[] =>
    (holder.packages.length > 0 ? holder.packages : [undefined]).map((inner) => {
      const hash = memberHash(holder, inner);
      const fileName = inner?.slice(inner.lastIndexOf("/") + 1) ?? fileNameOf(holder);
      const name = taken.has(fileName) ? `${hash}-${fileName}` : fileName;
      taken.add(name);
      return { name, hash, path: `${replayUrl}${filePath(holder)}${inner ? `#!/${inner}` : ""}` };
    });
  const originals = needed.flatMap(membersOf);
  const members = membersOf(crawl);
  const containers = [crawl, ...needed]
    .filter(({ packages }) => packages.length > 0)
    .map((holder) => {
      const path = replayUrl + filePath(holder);
      return { name: path, path, hash: memberHash(holder) };
    });
  const version = hashOf(
    [...members, ...originals].flatMap(({ name, path }) => [name, path]),
    12,
  );
  return { crawl, version, members, originals, containers };
}
