import { gzipSync } from "node:zlib";
import { page, wacz, waczMembers, warc, zip } from "../support/wacz.js";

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

const inFolder = (members) =>
  Object.fromEntries(Object.entries(members).map(([name, bytes]) => [`crawl/${name}`, bytes]));
const unpackedWarc = (word) => warc(recordsOf(word), { gzip: false }).bytes;

/** From file names, whose stems are the words, and how to make each. */
const filesOf = (makers) =>
  Object.entries(makers).map(([name, make]) => {
    const word = name.split(".")[0];
    return { name, word, bytes: () => make(word) };
  });

/** No sound WACZs, but their records can be read where they lie. */
export const IN_PLACE = filesOf({
  "bare.warc.gz": (word) => warc(recordsOf(word)).bytes,
  "wget.warc": (word) => warc(recordsOf(word).map(asWget), { gzip: false }).bytes,
  "plain.arc": (word) => arcRecords(word).join(""),
  "old.arc.gz": (word) => Buffer.concat(arcRecords(word).map((record) => gzipSync(record))),
  "unindexed.wacz": (word) => packed(word, { "indexes/index.cdxj": undefined }),
  "garbled.wacz": (word) => packed(word, { "indexes/index.cdxj": "not an index\n" }),
  "misindexed.wacz": (word) => packed(word, { "archive/data.warc.gz": shifted(word) }),
  "deep.wacz": async (word) => zip({ "a.wacz": await zip({ "b.wacz": await packed(word) }) }),
  "folder.wacz": (word) => zip(inFolder(waczMembers({ records: recordsOf(word) }))),
});

/** Their records cannot be read by offset. */
export const COPIED = filesOf({
  "whole.warc.gz": (word) => gzipSync(unpackedWarc(word)),
  "deflated.wacz": (word) => packed(word, {}, { deflate: /./ }),
  "nested.wacz": async (word) => zip({ "inner.wacz": await packed(word) }, { deflate: /./ }),
});

export const AWKWARD = [...IN_PLACE, ...COPIED];
