import { createHash } from "node:crypto";
import { page, pageList, wacz, warc, zip } from "./wacz.js";

export const HARBOUR = "https://harbour.example/";
/** "lighthouse" is on the page only once its script has run. */
const html = page(
  "Harbour",
  '<p>Tide tables</p><p id="drawn"></p><script>drawn.textContent = "light" + "house"</script>',
);
const rendered = "Tide tables\nlighthouse";

/** As Browsertrix Crawler 1.x packs a crawl: three WARCs, a log, and text only in `urn:text:` records. */
export function crawlerLayout() {
  const resource = (kind, mime, body) => ({ type: "resource", url: `urn:${kind}:${HARBOUR}`, mime, body });
  const warcs = Object.entries({
    "rec-1-0.warc.gz": [{ url: HARBOUR, html }, resource("pageinfo", "application/json", "{}")],
    "screenshots-1.warc.gz": [resource("view", "image/png", "png")],
    "text-1.warc.gz": [resource("text", "text/plain", rendered)],
  }).map(([filename, records]) => [`archive/${filename}`, warc(records, { filename })]);
  const entry = { url: HARBOUR, title: "Harbour", ts: "2024-03-01T09:59:58.840Z", status: 200, seed: true };
  return wacz({
    manifest: { software: "Browsertrix-Crawler 1.14.3" },
    members: {
      "archive/data.warc.gz": undefined,
      ...Object.fromEntries(warcs.map(([name, { bytes }]) => [name, bytes])),
      "indexes/index.cdxj": `${warcs
        .flatMap(([, { lines }]) => lines)
        .sort()
        .join("\n")}\n`,
      "pages/extraPages.jsonl": pageList([]),
      "pages/pages.jsonl": pageList([entry]),
      "logs/1.log": "{}\n",
    },
  });
}

/** As ArchiveWeb.page packed one in 2021: plain WARCs, an unsorted index, MD5s, and decoded bodies called gzip. */
export function layoutOf2021({ textIndexed = true } = {}) {
  const ts = "2021-04-17T15:11:02.123Z";
  const data = warc([{ url: HARBOUR, ts, html, headers: { "Content-Encoding": "gzip" } }], {
    filename: "data.warc",
    gzip: false,
  });
  const textRecord = {
    type: "resource",
    url: `urn:text:20210417151102123/${HARBOUR}`,
    ts,
    mime: "text/plain",
    body: rendered,
  };
  const text = warc([textRecord], { filename: "text.warc", gzip: false });
  const files = {
    "pages/pages.jsonl": pageList([{ url: HARBOUR, ts, title: "Harbour" }]),
    "archive/data.warc": data.bytes,
    "archive/text.warc": text.bytes,
    "indexes/index.cdx": `${[...(textIndexed ? text.lines : []), ...data.lines].join("\n")}\n`,
  };
  const resources = Object.entries(files).map(([path, content]) => ({
    path,
    stats: { hash: createHash("md5").update(content).digest("hex"), bytes: Buffer.byteLength(content) },
    hashing: "md5",
  }));
  const manifest = {
    profile: "data-package",
    wacz_version: "1.0.0",
    metadata: { title: "Harbour, 2021" },
    resources,
  };
  return zip({ ...files, "datapackage.json": JSON.stringify(manifest) });
}
