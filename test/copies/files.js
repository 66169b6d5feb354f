import { gzipSync } from "node:zlib";
import { page, wacz, warc, zip } from "../support/wacz.js";

const CSS = "p { color: rgb(1, 2, 3) }";
export const urlOf = (word) => `https://${word}.example/`;
const htmlOf = (word) => page(word, `<link rel="stylesheet" href="/a.css"><p>All about ${word}.</p>`);

/** A page that says `word`, and its stylesheet. */
export function recordsOf(word) {
  return [
    { url: urlOf(word), ts: "2024-03-01T10:00:00.500Z", html: htmlOf(word) },
    { url: `${urlOf(word)}a.css`, mime: "text/css", body: CSS },
  ];
}

function arcRecords(word) {
  const record = (url, mime, block) => `${url} 192.0.2.1 20080430204826 ${mime} ${block.length}\n${block}\n`;
  const http = (url, mime, body) =>
    record(url, mime, `HTTP/1.1 200 OK\r\nContent-Type: ${mime}\r\n\r\n${body}`);
  return [
    record(
      "filedesc://old.arc",
      "text/plain",
      "1 0 Tests\nURL IP-address Archive-date Content-type Archive-length\n",
    ),
    http(urlOf(word), "text/html", htmlOf(word)),
    http(`${urlOf(word)}a.css`, "text/css", CSS),
  ];
}

const packed = (word, members, options) => wacz({ records: recordsOf(word), members }, options);
const shifted = (word) => warc([{ type: "warcinfo" }, ...recordsOf(word)]).bytes;
const asWget = (spec) => ({ ...spec, version: "1.0", warc: { "WARC-Target-URI": `<${spec.url}>` } });

/** Files that a browser cannot read as they are: a name, whose stem is the word, and how to make it. */
export const AWKWARD = Object.entries({
  "bare.warc.gz": (word) => warc(recordsOf(word)).bytes,
  "wget.warc": (word) => warc(recordsOf(word).map(asWget), { gzip: false }).bytes,
  "whole.warc.gz": (word) => gzipSync(warc(recordsOf(word), { gzip: false }).bytes),
  "plain.arc": (word) => arcRecords(word).join(""),
  "old.arc.gz": (word) => Buffer.concat(arcRecords(word).map((record) => gzipSync(record))),
  "deflated.wacz": (word) => packed(word, {}, { deflate: /./ }),
  "unindexed.wacz": (word) => packed(word, { "indexes/index.cdxj": undefined }),
  "garbled.wacz": (word) => packed(word, { "indexes/index.cdxj": "not an index\n" }),
  "misindexed.wacz": (word) => packed(word, { "archive/data.warc.gz": shifted(word) }),
  "nested.wacz": async (word) => zip({ "inner.wacz": await packed(word) }, { deflate: /./ }),
}).map(([name, make]) => {
  const word = name.split(".")[0];
  return { name, word, bytes: () => make(word) };
});
