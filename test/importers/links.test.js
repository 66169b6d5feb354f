import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { describe, expect, it } from "vitest";
import { filePath } from "../../shared/model/addresses.ts";
import { lookupWithin, refuseHostBeyond } from "../../shared/remote/address-guard.ts";
import { request } from "../../shared/remote/http.ts";
import { ask, saying, workplace } from "../cli/command.js";
import { browsertrix, SECRETS, sendFile, standIn } from "./stand-ins.js";
import { item } from "./syncing.js";

async function hosted(options, path = "/otters.wacz") {
  const file = { bytes: await saying("otters") };
  const server = await standIn((exchange) =>
    file.bytes ? sendFile(exchange, file, options) : exchange.json({}, 404),
  );
  const place = await workplace();
  const index = async (...args) => {
    const { stdout, ...rest } = await place.run(
      "index",
      server.host + path,
      "--collection",
      "far",
      "--json",
      ...args,
    );
    return { crawl: JSON.parse(stdout)[0], ...rest };
  };
  return { file, server, place, index };
}

const fileOf = ({ listening, replayUrl }, crawl, headers) =>
  ask(listening.replay, filePath(crawl), { host: new URL(replayUrl).host, ...headers });

describe("carrel index URL", () => {
  it("indexes in place, marks the crawl, leads a download to the host, and audits it there", async () => {
    const { file, server, place, index } = await hosted();
    const { crawl, stderr } = await index();
    expect(stderr).not.toContain("warning");
    expect(await readdir(place.path("home/archive"))).toEqual([]);
    expect(server.requests.filter(({ method, headers }) => method !== "GET" || !headers.range)).toEqual([]);
    expect((await place.run("crawl", "show", crawl.id)).stdout).toContain("Not preserved here");
    await place.json("collection", "set", "far", "--downloads");
    const sites = await place.serve();
    expect(await sites.total("otters")).toBe(1);
    expect((await fileOf(sites, crawl)).headers.location).toBe(`${server.host}/otters.wacz`);
    sites.child.kill();
    await sites.ended;

    const audit = async () =>
      JSON.parse((await place.run("verify", "--json")).stdout).map(({ result }) => result);
    expect(await audit()).toEqual(["OK"]);
    file.bytes = await saying("voles");
    expect(await audit()).toEqual(["MODIFIED"]);
    file.bytes = undefined;
    expect(await audit()).toEqual(["MISSING"]);
  });

  it("serves its records itself, and names the host to no reader who may not download the file", async () => {
    const { server, place, index } = await hosted();
    const { crawl } = await index();
    const sites = await place.serve();
    const url = "https://example.org/otters";
    const body = JSON.stringify([{ crawl: crawl.id, ts: "2024", url }]);
    const answer = await (await fetch(`${sites.replayUrl}/lookup`, { method: "POST", body })).text();
    const record = await fetch(`${sites.replayUrl}/record/${JSON.parse(answer)[0].payload.id}`);
    expect(await record.text()).toContain("All about otters");
    const replies = [await fileOf(sites, crawl)];
    for (const path of [`/crawl/${crawl.id}`, `/api/crawls/${crawl.id}`, `/web/20240301100000/${url}`])
      replies.push(await ask(sites.listening.portal, path));
    expect(replies.map(({ status }) => status)).toEqual([403, 200, 200, 200]);
    expect(JSON.stringify([answer, replies])).not.toContain(new URL(server.host).host);

    await place.json("collection", "set", "far", "--downloads");
    expect((await fileOf(await place.serve("--bind", "127.0.0.1"), crawl)).status).toBe(404);
  });

  it("reads a link that was stored with its CORS origin, and leads no download to bytes that have changed", async () => {
    const { file, server, place, index } = await hosted();
    const { crawl } = await index();
    const stored = place.path(`home/catalog/links/${(await readdir(place.path("home/catalog/links")))[0]}`);
    await writeFile(stored, JSON.stringify({ ...JSON.parse(await readFile(stored)), origin: server.host }));
    await place.json("collection", "set", "far", "--downloads");
    const sites = await place.serve();
    expect((await fileOf(sites, crawl)).status).toBe(302);
    file.bytes = await saying("voles");
    expect((await fileOf(sites, crawl)).status).toBe(410);
  });

  it("leads no reader to the host once a page is withdrawn", async () => {
    const { place, index } = await hosted();
    const { crawl } = await index();
    await place.json("collection", "set", "far", "--downloads");
    await place.json("restrict", "add", "--url", "https://example.org/otters", "--reason", "A request");
    const sites = await place.serve();
    expect([await sites.total("otters"), (await fileOf(sites, crawl)).status]).toEqual([0, 403]);
  });

  it.each([
    ["when asked to", {}, undefined, ["--download"]],
    ["from a host without ranges", { ranges: false }, undefined, []],
    ["from a signed URL", {}, "/otters.wacz?X-Amz-Signature=secret", []],
  ])("copies the file in %s", async (_, options, path, args) => {
    const { file, place, index } = await hosted(options, path);
    file.cuts = [undefined, 200];
    const result = await index(...args);
    expect(result.crawl).toMatchObject({ key: "far/otters.wacz", status: "indexed" });
    expect(JSON.stringify(result)).not.toContain("secret");
    expect(await readFile(place.path("home/archive/far/otters.wacz"))).toEqual(file.bytes);
  });

  it("leaves no temporary file when a download is killed", async () => {
    const file = { bytes: await saying("otters"), cuts: [undefined, 200] };
    const server = await standIn((exchange) => sendFile(exchange, file));
    const temporary = (await workplace()).path("temporary");
    await mkdir(temporary);
    const place = await workplace({ TMPDIR: temporary });
    const { child, ended } = place.start(
      "index",
      `${server.host}/a.wacz`,
      "--collection",
      "far",
      "--download",
    );
    server.before = ({ headers }) => headers.range === "bytes=200-" && child.kill("SIGKILL");
    await ended;
    expect([child.signalCode, await readdir(temporary)]).toEqual(["SIGKILL", []]);
  });

  it("makes no crawl of a web page", async () => {
    const { file, index } = await hosted();
    file.bytes = Buffer.from("<html>Sign in</html>");
    expect(await index()).toMatchObject({
      status: 1,
      crawl: { id: null, error: expect.stringContaining("not a WACZ") },
    });
  });
});

describe("carrel import browsertrix --stream", () => {
  it("keeps no bytes and no signed URL, and finds a fresh one later", async () => {
    const server = await browsertrix([await item("otters")]);
    const place = await workplace(SECRETS);
    const [crawl] = (await place.json("import", "browsertrix", "--host", server.host, "--stream")).crawls;
    expect(crawl).toMatchObject({ status: "indexed", pages: 1 });
    expect(await readdir(place.path("home/archive"))).toEqual([]);
    const [link] = await readdir(place.path("home/catalog/links"));
    expect(await readFile(place.path(`home/catalog/links/${link}`), "utf8")).not.toContain("signed");
    await place.json("collection", "set", crawl.collection, "--downloads");
    server.expire();
    expect((await fileOf(await place.serve(), crawl)).headers.location).toMatch(/signed2$/);
  });

  it("sends no login to the host of an imported link until that host is chosen here", async () => {
    const server = await browsertrix([await item("otters")]);
    const [from, to] = await Promise.all([workplace(SECRETS), workplace(SECRETS)]);
    const stream = ["import", "browsertrix", "--host", server.host, "--stream", "--into", "news"];
    await from.json(...stream);
    await from.json("collection", "export", "news", "out");
    const asked = server.requests.length;
    const { status, stdout, stderr } = await to.run("collection", "import", from.path("out"));
    expect([status, server.requests.length]).toEqual([1, asked]);
    expect(stdout + stderr).toContain("has not chosen");
    await to.json(...stream);
    expect((await to.json("collection", "import", from.path("out"))).crawls).toMatchObject([
      { status: "indexed" },
    ]);
  });
});

it("opens at most four connections to one host", async () => {
  const ports = new Set();
  const server = await standIn(({ request, json }) => json(ports.add(request.socket.remotePort).size));
  const one = async () => (await request({ publicOnly: false }, new URL(server.host))).body.toArray();
  await Promise.all(Array.from({ length: 20 }, one));
  expect(ports.size).toBe(4);
});

describe("the address guard", () => {
  it.each([
    "10.0.0.1",
    "172.16.0.1",
    "192.168.1.1",
    "169.254.1.1",
    "100.64.0.1",
    "0x7f.1",
    "0.0.0.0",
    "[::1]",
    "[fd00::1]",
    "[fe80::1]",
    "[::ffff:10.0.0.1]",
  ])("refuses %s", (host) =>
    expect(() => refuseHostBeyond("public", new URL(`https://${host}/`))).toThrow(/private or link-local/),
  );

  it("lets a public address pass", async () => {
    // Looking up an address that is written out asks no server.
    const found = await new Promise((resolve) =>
      lookupWithin("public")("8.8.8.8", {}, (...result) => resolve(result)),
    );
    expect(found).toEqual([null, "8.8.8.8", 4]);
  });

  it("opens the origins in privateHosts and no other, and never a link-local one", async () => {
    const other = await standIn(({ json }) => json({}));
    const own = await standIn(({ url, json, response }) =>
      url.pathname === "/" ? json({}) : response.writeHead(302, { Location: other.host }).end(),
    );
    const upstream = { publicOnly: true, privateHosts: [own.host] };
    expect((await request(upstream, new URL(own.host))).status).toBe(200);
    await expect(request(upstream, new URL("/away", own.host))).rejects.toThrow(/is a private/);
    expect(other.requests).toEqual([]);
    for (const host of ["169.254.1.1", "[fe80::1]"])
      expect(() => refuseHostBeyond("private", new URL(`https://${host}/`))).toThrow(/link-local/);
  });

  it("refuses a name that resolves to this machine, and a redirect to it, before connecting", async () => {
    const inner = await standIn(({ json }) => json({}));
    const named = new URL(inner.host.replace("127.0.0.1", "localhost"));
    await expect(request({ publicOnly: true }, named)).rejects.toThrow(/localhost is a private/);
    // The first host stands for a public one: the guard comes on once it has been reached.
    const upstream = { publicOnly: false };
    const outer = await standIn(({ response }) => {
      upstream.publicOnly = true;
      response.writeHead(302, { Location: inner.host }).end();
    });
    await expect(request(upstream, new URL(outer.host))).rejects.toThrow(/127.0.0.1 is a private/);
    expect(inner.requests).toEqual([]);
  });
});
