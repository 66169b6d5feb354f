import { once } from "node:events";
import { createServer } from "node:http";
import { expect, it, onTestFinished, vi } from "vitest";
import { checkGrants } from "../../shared/app/doctor/grants.ts";
import { checkReplay } from "../../shared/app/doctor/sites.ts";
import { saying } from "../cli/command.js";
import { describeWith, S3_URL } from "../support/needs.js";
import { SET_UPS } from "../support/set-ups.js";

const { needs, open } = SET_UPS[1];

async function homeOnS3() {
  const home = await open();
  onTestFinished(home.close);
  return home;
}

/** Makes a store's grants lead to a loopback proxy, which answers with `forward(object, grant, range)`. */
async function grantThroughProxy(store, forward) {
  const grants = [];
  const server = createServer(async ({ url, headers }, response) => {
    const reply = await forward(...grants[url.slice(1)], headers.range);
    response.writeHead(reply.status).end(Buffer.from(await reply.arrayBuffer()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const sign = store.signedRange.bind(store);
  vi.spyOn(store, "signedRange").mockImplementation(async (object, ...rest) => {
    const number = grants.push([object, await sign(object, ...rest)]) - 1;
    return `http://127.0.0.1:${server.address().port}/${number}`;
  });
}

function fromBucket(url, range) {
  expect(new URL(url).origin).toBe(S3_URL);
  return fetch(url, { headers: range ? { range } : {} });
}

describeWith(needs, "the checks of grants and of replay", () => {
  it("wait for a file, and then pass a bucket that holds a grant to its range", async () => {
    const home = await homeOnS3();
    const results = async () =>
      [await checkGrants(home.carrel.archive), await checkReplay(home.carrel)].map(({ result }) => result);
    expect(await results()).toEqual(["skipped", "skipped"]);
    await home.add("news/otters.wacz", saying("otters"));
    expect(await results()).toEqual(["ok", "ok"]);
  });

  it.each([
    ["ignores the signed range", () => true],
    ["checks a range only if it is sent one", (range) => !range],
    ["asks for a range, but takes any", (range) => Boolean(range)],
  ])("find fault with a proxy that %s", async (_, isLax) => {
    const home = await homeOnS3();
    const { archive } = home.carrel;
    await home.add("news/otters.wacz", saying("otters"));
    await grantThroughProxy(archive, async (object, grant, range) =>
      fromBucket(isLax(range) ? await archive.signedUrl(object, 60) : grant, range),
    );
    expect(await checkGrants(archive)).toMatchObject({
      result: "fault",
      detail: expect.stringContaining("readers can fetch whole files"),
    });
  });

  it("find fault with a proxy that drops the Range header, as nothing would replay", async () => {
    const home = await homeOnS3();
    await home.add("news/otters.wacz", saying("otters"));
    await grantThroughProxy(home.carrel.archive, (_, grant) => fromBucket(grant));
    expect(await checkGrants(home.carrel.archive)).toMatchObject({ result: "skipped" });
    expect(await checkReplay(home.carrel)).toMatchObject({
      result: "fault",
      detail: expect.stringMatching(/otters\.wacz.*403/),
      repair: expect.stringContaining("drops the Range header"),
    });
  });
});
