// node bench/reads.js FILE...: what is read of each WACZ in S3 until it is searchable. Needs `npm run services`.
import { once } from "node:events";
import { createReadStream, statSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { buffer } from "node:stream/consumers";
import {
  CreateBucketCommand,
  DeleteBucketCommand,
  DeleteObjectCommand,
  ListObjectsV2Command,
  S3Client,
} from "@aws-sdk/client-s3";
import { Upload } from "@aws-sdk/lib-storage";
import { carrel } from "./carrel.js";

const S3 = "http://127.0.0.1:7480";
const credentials = { accessKeyId: "testkey", secretAccessKey: "testsecret" };
const client = new S3Client({
  endpoint: S3,
  region: "us-east-1",
  credentials,
  forcePathStyle: true,
  requestChecksumCalculation: "WHEN_REQUIRED",
});

/** Passes requests on to the S3 server, and counts them until the crawl's record says "indexed". */
async function countingProxy(archive) {
  const counts = { archiveRequests: 0, archiveBytes: 0, stateRequests: 0 };
  let searchable = false;
  const server = createServer(async (incoming, outgoing) => {
    const body = await buffer(incoming);
    const { method, url, headers } = incoming;
    const counted = !searchable && url.startsWith(`/${archive}`);
    if (!searchable) counts[counted ? "archiveRequests" : "stateRequests"]++;
    if (url.includes("/catalog/crawls/") && body.includes('"status": "indexed"')) searchable = true;
    const [reply] = await once(request(S3 + url, { method, headers }).end(body), "response");
    reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
    if (counted)
      reply.on("data", ({ length }) => {
        counts.archiveBytes += length;
      });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { counts, server, url: `http://127.0.0.1:${server.address().port}` };
}

const rows = [];
for (const file of process.argv.slice(2)) {
  const buckets = ["archive", "state"].map((name) => `bench-${name}-${Date.now()}`);
  for (const Bucket of buckets) await client.send(new CreateBucketCommand({ Bucket }));
  await new Upload({
    client,
    params: { Bucket: buckets[0], Key: "bench.wacz", Body: createReadStream(file) },
  }).done();
  const { counts, server, url } = await countingProxy(buckets[0]);
  const home = await mkdtemp(join(tmpdir(), "carrel-bench-"));
  const { result } = await carrel(["index", "--home", home], {
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_ENDPOINT_URL: url,
    AWS_REGION: "us-east-1",
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    CARREL_ARCHIVE_BUCKET: buckets[0],
    CARREL_STATE_BUCKET: buckets[1],
  });
  const percent = Number(((100 * counts.archiveBytes) / statSync(file).size).toFixed(2));
  rows.push({ file: basename(file), pages: result[0].pages, ...counts, percent });
  server.close();
  await rm(home, { recursive: true });
  for (const Bucket of buckets) {
    const { Contents = [] } = await client.send(new ListObjectsV2Command({ Bucket }));
    for (const { Key } of Contents) await client.send(new DeleteObjectCommand({ Bucket, Key }));
    await client.send(new DeleteBucketCommand({ Bucket }));
  }
}
console.table(rows);
