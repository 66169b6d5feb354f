import { existsSync } from "node:fs";
import { ListObjectVersionsCommand, PutObjectCommand } from "@aws-sdk/client-s3";
import { describe, expect, it, onTestFinished } from "vitest";
import { eventually, saying, workplace } from "../cli/command.js";
import { testBucket } from "../support/buckets.js";
import { describeWith } from "../support/needs.js";

describe("serve", () => {
  it("prints a link with --manage that signs one person in, once", async () => {
    const place = await workplace();
    const { portalUrl, signInUrl } = await place.serve("--manage");
    const enter = (address) => fetch(address, { redirect: "manual" });
    expect((await enter(`${signInUrl}0`)).status).toBe(403);
    const cookie = (await enter(signInUrl)).headers
      .getSetCookie()
      .map((one) => one.split(";")[0])
      .join("; ");
    expect((await enter(signInUrl)).status).toBe(403);
    const make = (headers) =>
      fetch(`${portalUrl}/workroom/collection/new`, {
        method: "POST",
        headers: { origin: portalUrl, ...headers },
        body: new URLSearchParams({ folder: "town" }),
      });
    expect([(await make()).status, (await make({ cookie })).status]).toEqual([401, 200]);
    await eventually(async () => expect((await fetch(`${portalUrl}/collection/town`)).status).toBe(200));
  });

  it.each([
    ["no sign-in", {}],
    ["sign-in", { signIn: { issuer: "http://127.0.0.1:1", clientId: "carrel", staffGroup: "staff" } }],
  ])("takes no write without --manage, with %s", async (_, settings) => {
    const place = await workplace();
    await place.write(
      "home/carrel.json",
      `\ufeff${JSON.stringify(settings, null, 2).replaceAll("\n", "\r\n")}`,
    );
    const { portalUrl, signInUrl } = await place.serve();
    expect(signInUrl).toBeUndefined();
    expect(
      (await fetch(`${portalUrl}/workroom/retry`, { method: "POST", headers: { origin: portalUrl } })).status,
    ).toBe(405);
    expect((await fetch(`${portalUrl}/workroom`)).status).toBe(404);
  });

  it.each([
    ["--public-url", "http://archive.example", "in the clear"],
    ["--staff-replay-url", "http://localhost:9", "third host name"],
  ])("refuses --manage with %s %s", async (option, value, words) => {
    const { status, stderr } = await (await workplace()).run(
      "serve",
      "--manage",
      "--port",
      "0",
      option,
      value,
    );
    expect([status, stderr]).toEqual([2, expect.stringContaining(words)]);
  });
});

describe("collection delete", () => {
  it("keeps the files and keeps them out, until it is told to destroy them", async () => {
    const place = await workplace();
    for (const key of ["town/a.wacz", "towns/b.wacz"])
      await place.write(`home/archive/${key}`, saying(key.at(-6)));
    await place.json("index");
    expect((await place.json("collection", "delete", "town")).crawls).toMatchObject([{ key: "town/a.wacz" }]);
    await place.json("index");
    expect(await place.json("collection", "list")).toMatchObject([{ id: "towns" }]);
    const kept = () =>
      ["town/a.wacz", "towns/b.wacz"].map((key) => existsSync(place.path(`home/archive/${key}`)));
    expect(kept()).toEqual([true, true]);
    await place.json("collection", "delete", "town", "--destroy-original");
    expect(kept()).toEqual([false, true]);
  });
});

describeWith(["s3"], "crawl delete --destroy-original", () => {
  it("deletes every version of that key, and no other key", async () => {
    const [archive, state] = [await testBucket({ versioned: true }), await testBucket()];
    onTestFinished(() => Promise.all([archive.remove(), state.remove()]));
    const place = await workplace({ CARREL_ARCHIVE_BUCKET: archive.name, CARREL_STATE_BUCKET: state.name });
    for (const [Key, word] of [
      ["town/a.wacz", "one"],
      ["town/a.wacz", "two"],
      ["town/a.wacz.txt", "three"],
    ])
      await archive.client.send(
        new PutObjectCommand({ Bucket: archive.name, Key, Body: await saying(word) }),
      );
    await place.json("index");
    expect(await place.json("crawl", "delete", "town/a.wacz", "--destroy-original")).toMatchObject({
      destroyed: true,
    });
    const { Versions, DeleteMarkers = [] } = await archive.client.send(
      new ListObjectVersionsCommand({ Bucket: archive.name }),
    );
    expect([...Versions, ...DeleteMarkers].map(({ Key }) => Key)).toEqual(["town/a.wacz.txt"]);
  });
});
