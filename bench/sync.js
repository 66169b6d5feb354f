// node bench/sync.js [GiB]: imports one large WACZ from a stand-in for Browsertrix.
// It goes into a temporary home, or into the buckets that CARREL_ARCHIVE_BUCKET and CARREL_STATE_BUCKET name.
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { ZipFile } from "yazl";
import { waczMembers } from "../test/support/wacz.js";
import { carrel } from "./carrel.js";

const blocks = Array(Number(process.argv[2] ?? 2) * 1024).fill(randomBytes(1 << 20));
const members = waczMembers({ pages: [{ url: "https://example.org/", html: "<p>One page.</p>" }] });

/** The same bytes each time, so that none need be kept. */
function wacz() {
  const zip = new ZipFile();
  const options = { compress: false, mtime: new Date(2024, 0) };
  for (const [name, content] of Object.entries(members)) zip.addBuffer(Buffer.from(content), name, options);
  zip.addReadStream(Readable.from(blocks), "padding", options);
  zip.end();
  return zip.outputStream;
}

const hash = createHash("sha256");
let size = 0;
for await (const chunk of wacz()) {
  hash.update(chunk);
  size += chunk.length;
}
const resources = [{ name: "large.wacz", path: "/data", hash: hash.digest("hex"), size, crawlId: "large" }];
const server = createServer(({ url }, response) =>
  url === "/data"
    ? wacz().pipe(response.writeHead(200, { "Content-Length": size }))
    : response.end(JSON.stringify({ id: "bench", slug: "bench", resources })),
);
await once(server.listen(0, "127.0.0.1"), "listening");

const home = await mkdtemp(join(tmpdir(), "carrel-bench-"));
try {
  const source = [
    "--host",
    `http://127.0.0.1:${server.address().port}`,
    "--public",
    "--org",
    "bench",
    "--collection",
    "bench",
  ];
  const { result, seconds, processorSeconds, peakMiB } = await carrel(
    ["--home", home, "import", "browsertrix", ...source],
    process.env,
  );
  if (result.crawls[0]?.sha256 !== resources[0].hash) throw new Error("The stored file is not the one sent");
  const copySeconds = (Date.parse(result.ended) - Date.parse(result.started)) / 1000;
  console.log({ size, copySeconds, seconds, processorSeconds, peakMiB });
} finally {
  server.close();
  await rm(home, { recursive: true });
}
