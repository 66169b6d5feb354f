import { createHash } from "node:crypto";
import { page, wacz, warc } from "../support/wacz.js";
import { HOME, MARKER, SECRET } from "./town.js";

export const COOKIE = "wombatcrumb";
const ARGUMENTS = `"--header" "Cookie: session=${COOKIE}"`;
/** Only the start of a record this long is unpacked before it is granted. */
const LONG = createHash("shake256", { outputLength: 200_000 }).update("noise").digest();

/** Each is a record, the one after it, and what is wrong with the first one's index line. */
function casesAt(site) {
  const short = (name, more) => ({ url: `${site}${name}.css`, mime: "text/css", body: "p {}", ...more });
  const long = (name, more) => ({ url: `${site}${name}.png`, mime: "image/png", body: LONG, ...more });
  const text = (name) => ({ url: site + name, html: page("Quay", "Moorings") });
  const request = ({ url }) => ({ type: "request", url, headers: { Cookie: `session=${COOKIE}` } });
  const secret = (_, i) => ({ url: SECRET, ts: `2023-01-01T00:00:${10 + i}Z`, html: page(MARKER, MARKER) });
  const headers = { "Set-Cookie": `session=${COOKIE}` };
  const copied = { "x-wabac-preset-cookie": `session=${COOKIE}` };
  return [
    ...[short, long, text].flatMap((make) => [
      [make("before-request"), request, "runs on"],
      [make("before-page"), secret, "runs on"],
    ]),
    [short("at-request"), request, "points on"],
    [short("at-page"), secret, "points on"],
    [short("sound"), request],
    [
      {
        type: "resource",
        url: "metadata://gnu.org/software/wget/warc/wget_arguments.txt",
        mime: "text/plain",
        body: ARGUMENTS,
      },
      request,
    ],
    [short("sets", { headers }), request],
    [long("sets", { headers }), request],
    [short("copied", { headers: copied }), request],
    [short("sound", { type: "revisit", ts: "2024-04-01T10:00:00Z", headers }), request],
    [short("moved", { status: 302, headers: { ...headers, Location: "sound.css" } }), request],
  ];
}

/** A logged-in crawl whose index would hand out neighbouring records, and the ranges that its wrong lines give. */
async function misleadingCrawl(name, gzip) {
  const cases = casesAt(`${HOME}${name}/`);
  const filename = gzip ? "data.warc.gz" : "data.warc";
  const specs = cases.flatMap(([first, next], i) => [first, next(first, i)]);
  const { bytes, lines, offsets } = warc(specs, { filename, gzip });
  const starts = [...offsets, bytes.length];
  const wrong = [];
  const index = lines.map((line) => {
    const json = line.slice(line.indexOf("{"));
    const fields = JSON.parse(json);
    const at = starts.indexOf(fields.offset);
    const fault = cases[at / 2]?.[2];
    if (!fault) return line;
    const offset = starts[fault === "runs on" ? at : at + 1];
    const range = { offset, length: starts[at + 2] - offset };
    wrong.push({ url: fields.url, record: range });
    return line.replace(json, JSON.stringify({ ...fields, ...range }));
  });
  const members = {
    "archive/data.warc.gz": undefined,
    [`archive/${filename}`]: bytes,
    "indexes/index.cdxj": `${index.sort().join("\n")}\n`,
  };
  return { bytes: await wacz({ members }), wrong };
}

export async function addMisleadingCrawls(home) {
  const added = [];
  for (const [name, gzip] of Object.entries({ gzipped: true, plain: false })) {
    const { bytes, wrong } = await misleadingCrawl(name, gzip);
    added.push({ crawl: await home.add(`town/${name}.wacz`, bytes), wrong });
  }
  const info = { type: "warcinfo", block: Buffer.from(`software: Wget\r\nwget-arguments: ${ARGUMENTS}\r\n`) };
  const { bytes } = warc([info, { url: "https://ferry.example/", html: page("Ferry", "Crossings") }]);
  return [...added, { crawl: await home.add("town/wget.warc.gz", bytes), wrong: [] }];
}
