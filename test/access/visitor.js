import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { fromBuffer } from "yauzl";
import { Rules } from "../../shared/access/rules.ts";
import { Seal } from "../../shared/staff/seal.ts";
import { appsOf, linksIn, URLS } from "../portal/sites.js";

const MOST_REQUESTS = 1500;

/** Both sites under the rules of this moment. */
export function sitesNow({ carrel }, audience = "public", urls = URLS) {
  return appsOf({ ...carrel, rules: new Rules(carrel.catalog, carrel.index) }, audience, urls);
}

/** The text of a file and of all that is packed in it, names included. */
export async function unpacked(bytes) {
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) return unpacked(gunzipSync(bytes));
  if (bytes.toString("latin1", 0, 4) !== "PK\x03\x04") return bytes.toString("latin1");
  const call = (start) =>
    new Promise((resolve, reject) => start((error, value) => (error ? reject(error) : resolve(value))));
  const zip = await call((done) => fromBuffer(bytes, done));
  const entries = [];
  await new Promise((resolve) => zip.on("entry", (entry) => entries.push(entry)).on("end", resolve));
  let text = "";
  for (const entry of entries)
    text += `\n${entry.fileName}\n${await unpacked(await buffer(await call((done) => zip.openReadStream(entry, done))))}`;
  return text;
}

/**
 * Asks for `addresses` and for all that their replies lead to, and runs the jobs that this queues.
 * Gives each reply's status and its unpacked text with the headers, and the GET routes that were never asked.
 */
export async function visitAll(home, addresses) {
  const signIn = {
    seal: new Seal("0".repeat(64)),
    staffReplayUrl: "https://staff.example",
    provider: true,
    workroom: true,
  };
  const sites = sitesNow(home, "public", { ...URLS, signIn });
  const routesOf = (name) => sites[name].routes.filter(({ method }) => method === "GET");
  const unasked = new Set(
    Object.keys(sites).flatMap((name) => routesOf(name).map(({ path }) => `${name} ${path}`)),
  );
  const fixed = (name) =>
    routesOf(name).flatMap(({ path }) => (/[:*]/.test(path) ? [] : URLS[`${name}Url`] + path));
  const queue = new Set([
    ...addresses.map((one) => new URL(one, URLS.portalUrl).href),
    ...Object.keys(sites).flatMap(fixed),
  ]);
  const replies = new Map();
  for (const address of queue) {
    if (replies.size > MOST_REQUESTS) throw new Error(`The links have no end: ${address}`);
    const { origin, pathname } = new URL(address);
    const name = origin === URLS.portalUrl ? "portal" : origin === URLS.replayUrl ? "replay" : undefined;
    const ask = () => (name ? sites[name].request(address) : fetch(address));
    let reply = await ask();
    if ((await home.settle()) > 0) reply = await ask();
    for (const [[, { path }]] of name ? sites[name].router.match("GET", pathname)[0] : [])
      unasked.delete(`${name} ${path}`);
    const body = await unpacked(Buffer.from(await reply.arrayBuffer()));
    replies.set(address, { status: reply.status, text: `${[...reply.headers].join("\n")}\n${body}` });

    const links =
      reply.headers.get("content-type")?.includes("html") && !address.includes("id_/")
        ? linksIn(body, /./)
        : [];
    if (pathname.endsWith("/replay.json") && reply.ok) {
      const { resources, pagesQueryUrl } = JSON.parse(body);
      links.push(...resources.map(({ path }) => path), `${pagesQueryUrl}?search=https://town.example/`);
    }
    for (const link of [...links, reply.headers.get("location")].filter(Boolean)) {
      const next = new URL(link, address);
      next.hash = "";
      const isOurs = [URLS.portalUrl, URLS.replayUrl, process.env.AWS_ENDPOINT_URL].includes(next.origin);
      // Facets combine without end, and show nothing that the unfiltered search does not.
      const isRefined = /^\/(search|export)$/.test(next.pathname) && next.searchParams.size > 1;
      if (isOurs && !isRefined && !next.searchParams.has("next")) queue.add(next.href);
    }
  }
  return { replies, unasked: [...unasked] };
}

/** The addresses whose replies have one of `secrets`, unless the address itself said it. */
export function leaksIn({ replies }, secrets) {
  return [...replies].flatMap(([address, { text }]) =>
    secrets
      .filter((secret) => text.includes(secret) && !address.includes(secret))
      .map((secret) => `${secret} at ${address}`),
  );
}

/** What someone who knew a crawl before it was restricted could ask for. */
export function addressesOf(crawl, captures, words) {
  const { id, collection, revision } = crawl;
  const ofCapture = ({ id: capture, url, timestamp }) => {
    const time = timestamp.replace(/\D/g, "").slice(0, 14);
    const asked = encodeURIComponent(url);
    return [
      ...["web", "text", "cite", "bibtex", "ris"].map((form) => `/${form}/${time}~${id}/${url}`),
      ...[`/web/${time}~${id}id_`, "/web/*", "/timegate", "/timemap/link", "/timemap/json"].map(
        (path) => `${path}/${url}`,
      ),
      `${URLS.replayUrl}/web/${time}~${id}id_/${url}`,
      `${URLS.replayUrl}/view?crawl=${id}&url=${asked}&ts=${time}`,
      `${URLS.replayUrl}/replay/w/${id}-0/${time}mp_/${url}`,
      `/api/pages/${capture}`,
      `/api/nearest?url=${asked}&ts=${time}`,
      `/banner.json?url=${asked}&ts=${time}`,
      `/compare?url=${asked}&from=${time}&to=2030`,
    ];
  };
  return [
    ...captures.flatMap(ofCapture),
    ...["", ...words].flatMap((q) => ["/search", "/api/search", "/export"].map((path) => `${path}?q=${q}`)),
    ...["csv", "jsonl"].map((format) => `/export?q=&format=${format}`),
    ...["*.example", "*.com", "urn:*", "file:*"].flatMap((url) => [
      `/cdx?url=${url}`,
      `/api/captures?url=${url}`,
    ]),
    ...["/crawl/", "/api/crawls/", "/thumbnail?crawl="].map((path) => path + id),
    ...[
      "/collection/",
      "/api/collections/",
      "/thumbnail?collection=",
      "/fixity.csv?collection=",
      "/fixity.xml?collection=",
    ].map((path) => path + collection),
    `/staff/replay/files/${id}/${revision}.wacz`,
    `${URLS.replayUrl}/files/${id}/${revision}.wacz`,
    `${URLS.replayUrl}/c/${id}/0/replay.json`,
    `${URLS.replayUrl}/c/${id}/0/pages`,
  ];
}
