import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import pMap from "p-map";
import { describe, expect, it, onTestFinished } from "vitest";
import { SetupError } from "../../shared/base/errors.ts";
import { s3Client } from "../../shared/storage/s3-client.ts";
import { S3Store } from "../../shared/storage/s3-store.ts";
import { testBucket } from "../support/buckets.js";
import { describeWith } from "../support/needs.js";

describeWith(["s3"], "a real bucket", () => {
  async function open(options) {
    const { client, name, remove } = await testBucket(options);
    onTestFinished(remove);
    return new S3Store(client, name);
  }

  it("does not take a missing bucket for a missing key", async () => {
    const store = new S3Store(s3Client(), "carrel-test-never-made");
    await expect(store.head("a")).rejects.toThrow(SetupError);
    await expect(store.get("a")).rejects.toThrow(SetupError);
    await expect(Readable.from(store.list("")).toArray()).rejects.toThrow(SetupError);
    await expect(store.open({ key: "a", size: 1, tag: "x" }).read(0, 1)).rejects.toThrow(SetupError);
  });

  it("signs a URL that reads ranges of the pinned version", async () => {
    const store = await open({ versioned: true });
    await store.put("市 a+b%.wacz", "first");
    const url = await store.signedUrl(await store.head("市 a+b%.wacz"), 60);
    await store.put("市 a+b%.wacz", "second");
    const response = await fetch(url, { headers: { range: "bytes=1-3" } });
    expect([response.status, await response.text()]).toEqual([206, "irs"]);
  });

  it("lists past the first thousand keys", async () => {
    const store = await open();
    const keys = Array.from({ length: 1005 }, (_, i) => `a b+é/${i}`);
    await pMap(keys, (key) => store.put(key, ""), { concurrency: 16 });
    const listed = await Readable.from(store.list("")).toArray();
    expect(listed.map(({ key }) => key).sort()).toEqual(keys.sort());
  });
});

describe("a faulty server", () => {
  /** Gives each request the next answer. */
  async function answering(...answers) {
    const server = createServer((_, response) => answers.shift()(response)).listen(0, "127.0.0.1");
    await once(server, "listening");
    const client = s3Client({ endpoint: `http://127.0.0.1:${server.address().port}` });
    onTestFinished(() => {
      client.destroy();
      server.close();
    });
    return new S3Store(client, "bucket").open({ key: "a.wacz", size: 10, tag: "t" });
  }
  const refuse = (status, code) => (response) =>
    response.writeHead(status).end(`<Error><Code>${code}</Code></Error>`);
  const range = (response) => response.writeHead(206, { "content-length": 4 });

  it("is asked again after a 503 and after a body that breaks off", async () => {
    const source = await answering(
      refuse(503, "SlowDown"),
      (response) => range(response).write("23", () => response.destroy()),
      (response) => range(response).end("2345"),
    );
    expect(String(await source.read(2, 4))).toBe("2345");
  });

  it("is asked for the rest of a stream that breaks off, until that brings nothing", async () => {
    const cut = (length, bytes) => (response) => {
      response.writeHead(206, { "content-length": length }).flushHeaders();
      response.write(bytes, () => setTimeout(() => response.destroy(), 50));
    };
    const rest = (response) =>
      response.writeHead(206, { "content-length": 2 }).end(response.req.headers.range.slice(-2));
    const read = (source) => text(source.stream(2, 4, new AbortController().signal));
    expect(await read(await answering(cut(4, "ab"), rest))).toBe("ab-5");
    await expect(read(await answering(...Array(5).fill(cut(4, ""))))).rejects.toThrow("broke off");
  });

  it("is not believed when it ignores the range", async () => {
    const source = await answering((response) => response.end("0123456789"));
    await expect(source.read(2, 4)).rejects.toThrow("offered 10 bytes");
  });

  it.each([
    ["AccessDenied", /s3:\/\/bucket\/a.wacz: AccessDenied/],
    ["InvalidObjectState", /cold storage/],
  ])("has its %s explained", async (code, message) => {
    await expect((await answering(refuse(403, code))).read(0, 4)).rejects.toThrow(message);
  });
});
