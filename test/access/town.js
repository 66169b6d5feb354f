import { captured, setCollection } from "../portal/sites.js";
import { page, TS, wacz, warc } from "../support/wacz.js";

export const MARKER = "quokkaberry";
export const HOME = "https://town.example/";
export const SECRET = "https://town.example/people/dossier-77";
export const LATER = "2025-03-01T10:00:00Z";
const html = page(`The ${MARKER} file`, `<p>Harbour gossip about ${MARKER}.</p>`);
const note = (kind, url, mime, body) => ({ type: "resource", url: `urn:${kind}:${url}`, mime, body });

/** A crawl that repeats one page, or its URL, in every way that crawlers do. */
export function townCrawl() {
  return wacz({
    manifest: {
      title: `The ${MARKER} file`,
      description: `Starts at ${SECRET}`,
      mainPageUrl: SECRET,
      keywords: [MARKER],
    },
    pages: [
      { url: SECRET, html, title: `The ${MARKER} file`, text: `Harbour gossip about ${MARKER}.` },
      {
        url: HOME,
        html: page("Town", '<link rel="stylesheet" href="/a.css"><p>Harbour tides</p>'),
        title: "Town",
      },
      {
        url: `${HOME}short`,
        status: 301,
        headers: { Location: SECRET },
        title: MARKER,
        text: `About ${MARKER}`,
      },
    ],
    records: [
      { type: "warcinfo", mime: "application/warc-fields", body: `description: crawl of ${SECRET}\r\n` },
      { type: "request", url: SECRET },
      { url: `${HOME}a.css`, mime: "text/css", body: "p { color: rgb(1, 2, 3) }" },
      { type: "request", url: `${HOME}a.css`, headers: { Referer: SECRET } },
      { url: "http://WWW.town.example/people/dossier%2d77/", html },
      {
        url: SECRET,
        mime: "application/json",
        body: `"${MARKER}"`,
        cdx: { method: "POST", requestBody: "a=1" },
      },
      { url: `${HOME}old`, status: 302, headers: { Location: "/people/dossier-77" } },
      { type: "metadata", url: HOME, mime: "application/warc-fields", body: `outlink: ${SECRET}` },
      note("text", SECRET, "text/plain", MARKER),
      note("view", SECRET, "image/png", MARKER),
      note("pageinfo", HOME, "application/json", JSON.stringify({ urls: [SECRET] })),
    ],
    members: { "logs/1.log": `fetched ${SECRET}\n`, "raw/response_1": html },
  });
}

/** A later crawl that has the page only as a revisit, under another URL. */
export function revisitingCrawl() {
  const warc = { "WARC-Refers-To-Target-URI": SECRET, "WARC-Refers-To-Date": TS };
  return wacz({
    pages: [
      { type: "revisit", url: `${HOME}mirror`, ts: LATER, html, warc },
      { url: `${HOME}ferry`, ts: LATER, html: page("Ferry", "<p>Harbour ferry</p>") },
    ],
  });
}

export const redirect = (from, to, more) => ({
  url: HOME + from,
  ts: LATER,
  status: 302,
  headers: { Location: to },
  ...more,
});

/** Crawls with no capture of the page, whose records name it all the same, each in one way. */
const POINTING = {
  "hops.wacz": () =>
    wacz({
      pages: [
        redirect("seed", "/hop-1", { title: MARKER, text: `Arrived at ${MARKER}` }),
        redirect("textless", "/hop-1", { title: MARKER }),
      ],
      records: [redirect("hop-1", "/hop-2"), redirect("hop-2", SECRET, { mime: "application/json" })],
    }),
  "bare.warc.gz": () => warc([redirect("moved", SECRET), captured(`${HOME}quay`, LATER, "Quay")]).bytes,
  "image.wacz": () => {
    const named = { "WARC-Refers-To-Target-URI": SECRET, "WARC-Refers-To-Date": TS };
    const image = { type: "revisit", url: `${HOME}a.png`, ts: LATER, mime: "image/png", warc: named };
    return wacz({ pages: [captured(`${HOME}pier`, LATER, "Pier")], records: [image] });
  },
};

export async function addPointingCrawls(home) {
  const crawls = [];
  for (const [name, bytes] of Object.entries(POINTING)) crawls.push(await home.add(`town/${name}`, bytes()));
  return crawls;
}

export async function stockTown(home, collection = "town") {
  await setCollection(home.carrel, collection, { access: "public", downloads: true });
  return [
    await home.add(`${collection}/first.wacz`, townCrawl()),
    await home.add(`${collection}/second.wacz`, revisitingCrawl()),
  ];
}
