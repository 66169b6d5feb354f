import pMap from "p-map";
import type { Scope } from "../access/scope.ts";
import type { Holdings } from "../carrel.ts";
import { type Crawl, fileNameOf } from "../catalog/crawl.ts";
import { stateForReplay } from "../copies/ask-for-copy.ts";
import { baseName } from "../formats/wacz/layout.ts";
import { hashOf } from "../ids.ts";
import type { StoredObject } from "../storage/object-store.ts";
import { filePath } from "../web/addresses.ts";

/** One WACZ that ReplayWeb.page may open. */
export interface Member {
  name: string;
  path: string;
  hash: string;
}

/** A crawl, and the access copy that it replays from if the original will not do. */
export interface Holder {
  crawl: Crawl;
  copy?: StoredObject;
}

/**
 * What one crawl needs in order to replay. ReplayWeb.page merges the members that it opens into one index,
 * keyed by URL and time, so any other crawl listed here could take the place of this one's captures.
 */
export interface Manifest extends Holder {
  /** Changes with any member, because a browser never reads a manifest again. */
  version: string;
  resources: Member[];
  /** Names of the members that hold originals of its revisits, and that ReplayWeb.page would not think to open. */
  preload: string[];
  /** Whether members are opened only as they are needed, by way of the pages query. */
  lazy: boolean;
  /** Whether a crawl that it needs is left out until its access copy is ready. */
  waiting: boolean;
}

export function isHandedOut(crawl: Crawl): boolean {
  return crawl.status === "indexed";
}

/** A copy holds the records of all inner packages, and may differ each time it is made. */
export function memberHash({ crawl, copy }: Holder, inner?: string): string {
  return hashOf([crawl.id, crawl.revision, copy ? `${copy.key} ${copy.tag}` : inner], 16);
}

/** On the replay host. */
export function pathOf(holder: Holder): string {
  const path = filePath(holder.crawl);
  return holder.copy ? path.replace(/\.wacz$/, `-copy-${memberHash(holder)}.wacz`) : path;
}

export async function readManifest(
  holdings: Holdings,
  scope: Scope,
  id: string,
  replayUrl: string,
): Promise<Manifest | undefined> {
  let waiting = false;
  const holderOf = async (wanted: string): Promise<Holder | undefined> => {
    const crawl = await holdings.index.crawl(scope, wanted);
    if (!crawl) return undefined;
    const { state, copy } = await stateForReplay(holdings, crawl);
    waiting ||= state === "preparing";
    return state === "original" || copy ? { crawl, copy } : undefined;
  };
  const own = await holderOf(id);
  if (!own) return undefined;
  const others = own.crawl.dependsOn.filter((other) => other !== id);
  const needed = (await pMap(others, holderOf, { concurrency: 16 })).filter((other) => other !== undefined);

  // A package's name becomes part of a URL, and is not found again if that escapes it.
  // ReplayWeb.page must then open the multi-WACZ by itself, which it does only when there is no pages query.
  const packagesOf = ({ crawl, copy }: Holder) => (copy ? [] : crawl.packages);
  const lazy = [own, ...needed].every((holder) => !/[^!-~]|["<>`]/.test(packagesOf(holder).join("")));
  const isContainer = (holder: Holder) => lazy && packagesOf(holder).length > 0;

  // A revisit names its original's file, so names are kept. Of two alike, the original's goes first.
  const taken = new Set<string>();
  const membersOf = (holder: Holder): Member[] =>
    (isContainer(holder) ? packagesOf(holder) : [undefined]).map((inner) => {
      const hash = memberHash(holder, inner);
      const fileName = inner === undefined ? fileNameOf(holder.crawl) : baseName(inner);
      const name = taken.has(fileName) ? `${hash}-${fileName}` : fileName;
      taken.add(name);
      return { name, hash, path: `${replayUrl}${pathOf(holder)}${inner ? `#!/${inner}` : ""}` };
    });
  const originals = needed.flatMap(membersOf);
  // Packages are read through a member whose name is its own URL.
  const containers = [own, ...needed].filter(isContainer).map((holder) => {
    const path = replayUrl + pathOf(holder);
    return { name: path, path, hash: memberHash(holder) };
  });
  const resources = [...membersOf(own), ...originals, ...containers];
  // A copy's manifest does not say what it requires.
  const preload = originals
    .map(({ name }) => name)
    .filter((name) => own.copy || !own.crawl.provenance?.requires.includes(name));
  return { ...own, version: hashOf([JSON.stringify(resources)], 12), resources, preload, lazy, waiting };
}

/** With a member's hash, that member is opened and no other. Without, the preloads are read first. */
export function viewerTime(manifest: Manifest, digits: string, inner?: string): string {
  // A copy's index has whole seconds, and a time just after a capture leads to the next one.
  const time = manifest.copy ? digits.slice(0, 14) : digits;
  return manifest.lazy && manifest.preload.length === 0 ? `:${memberHash(manifest, inner)}/${time}` : time;
}
