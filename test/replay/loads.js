import { setTimeout as sleep } from "node:timers/promises";
import { collect } from "../../shared/formats/byte-reader.ts";
import { readDirectory } from "../../shared/formats/zip/directory.ts";
import { contentOf, locate } from "../../shared/formats/zip/member.ts";
import { bufferSource } from "../support/buffer-source.js";

/** The original URL in an address that wabac has rewritten, for Carrel or for ReplayWeb.page. */
const REWRITTEN = /\/w\/[^/]+\/(?::[\w-]+\/)?\d*[a-z]+_\/(.+)/;
const QUIET_MS = 500;
const MOST_MS = 30_000;

/** The members of a WACZ whose names match, and those of the WACZs inside it. */
export async function membersOf(wacz, pattern) {
  const zip = bufferSource("wacz", wacz);
  const members = [];
  for (const entry of await readDirectory(zip)) {
    const isInner = entry.name.endsWith(".wacz");
    if (!isInner && !pattern.test(entry.name)) continue;
    const bytes = await collect(contentOf(zip, await locate(zip, entry)), Infinity);
    members.push(...(isInner ? await membersOf(bytes, pattern) : [bytes]));
  }
  return members;
}

export const warcsIn = (wacz) => membersOf(wacz, /\.warc(\.gz)?$/);

/** Opens an address, and gives the archived URLs that have loaded once they are `enough`, or else once the page is quiet. */
export async function loadedIn(tab, address, enough) {
  const loaded = new Set();
  const pending = new Set();
  let last;
  const note = (request, change) => {
    if (!REWRITTEN.test(request.url())) return;
    pending[change](request);
    last = Date.now();
  };
  const listeners = {
    request: (request) => note(request, "add"),
    requestfailed: (request) => note(request, "delete"),
    response(response) {
      const request = response.request();
      note(request, "delete");
      // ReplayWeb.page fetches a site's icon for its own address bar.
      if (!request.isNavigationRequest() && !REWRITTEN.test(request.frame().url())) return;
      const [, url] = REWRITTEN.exec(response.url()) ?? [];
      if (url && response.status() < 300) loaded.add(url.replace(/^(https?:)?\/\/|#.*/g, ""));
    },
  };
  await tab.goto("about:blank");
  for (const [event, listener] of Object.entries(listeners)) tab.on(event, listener);
  await tab.goto(address, { waitUntil: "commit" });
  const isQuiet = () => pending.size === 0 && Date.now() - last > QUIET_MS;
  const frame = () => tab.frames().find((one) => REWRITTEN.test(one.url()));
  const hasLoaded = () =>
    frame()
      ?.evaluate(
        () => document.readyState === "complete" && document.documentElement.dataset.state !== "waiting",
      )
      .catch(() => false);
  const isDone = async () => (enough ? enough(loaded) : isQuiet() && (await hasLoaded()) && isQuiet());
  const end = Date.now() + MOST_MS;
  while (Date.now() < end && !(await isDone())) await sleep(50);
  for (const [event, listener] of Object.entries(listeners)) tab.off(event, listener);
  return loaded;
}
