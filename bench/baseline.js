// node bench/baseline.js FILE.warc.gz: the off-the-shelf way to get the text of a WARC's pages. It indexes nothing.
import { createReadStream } from "node:fs";
import { Parser } from "htmlparser2";
import { WARCParser } from "warcio";

function textOf(html) {
  const parts = [];
  let hidden = false;
  const parser = new Parser({
    onopentagname(name) {
      if (name === "script" || name === "style") hidden = true;
    },
    onclosetag(name) {
      if (name === "script" || name === "style") hidden = false;
    },
    ontext(text) {
      if (!hidden) parts.push(text);
    },
  });
  parser.end(html);
  return parts.join("").replace(/\s+/g, " ");
}

let pages = 0;
let characters = 0;
for await (const record of new WARCParser(createReadStream(process.argv[2]))) {
  if (record.warcType !== "response") continue;
  if (!record.httpHeaders?.headers.get("content-type")?.startsWith("text/html")) continue;
  characters += textOf(await record.contentText()).length;
  pages++;
}
console.log(JSON.stringify({ pages, characters }));
