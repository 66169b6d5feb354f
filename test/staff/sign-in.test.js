import { afterAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { addRestriction } from "../../shared/crawls/restrictions.ts";
import { listCaptures } from "../../shared/lookup/candidates.ts";
import { EVERYTHING } from "../../shared/model/scope.ts";
import { ask } from "../cli/command.js";
import { captured, setCollection } from "../portal/sites.js";
import { archivedPage } from "../support/browser.js";
import { describeWith } from "../support/needs.js";
import { wacz } from "../support/wacz.js";
import { servedWithSignIn } from "./served.js";

const MAY = "2024-05-01T10:00:00Z";
const at = (url) => `/web/20240501100000/${url}`;
const site = (name, body) => captured(`https://${name}.example/`, MAY, name, body);

/** Runs in an archived page, with the viewer's own `fetch`, which wabac does not rewrite. */
async function probe(addresses) {
  const viewer = window.__WBProxyRealObj__.top[0];
  const read = (address) =>
    viewer.fetch(address, { credentials: "include" }).then(
      async (reply) => `${reply.status} ${(await reply.text()).includes("confidential")}`,
      () => "blocked",
    );
  const outcome = { host: viewer.location.hostname, read: await Promise.all(addresses.map(read)) };
  outcome.left = viewer.localStorage.getItem("left");
  document.querySelector("output").textContent = JSON.stringify(outcome);
}

describeWith(["chromium"], "sign-in", () => {
  const crawls = {};
  const room = servedWithSignIn({
    async prepare({ home, carrel }) {
      await setCollection(carrel, "town", { access: "public" });
      await setCollection(carrel, "papers", { access: "private", readers: "historians" });
      await setCollection(carrel, "vault", { access: "private" });
      crawls.papers = await home.add(
        "papers/a.wacz",
        wacz({ pages: [site("papers", "confidential letters")] }),
      );
      crawls.vault = await home.add("vault/a.wacz", wacz({ pages: [site("vault", "confidential deeds")] }));
      crawls.town = await home.add(
        "town/a.wacz",
        wacz({ pages: [site("town", "market"), site("libel", "confidential rumour")] }),
      );
      await addRestriction(carrel, { url: "https://libel.example/", reason: "Asked for" }, "test");
    },
  });
  const found = async () =>
    (await (await room.ask("/api/search?q=confidential")).json()).results.map(({ title }) => title).sort();
  const fileOf = ({ id, revision }) => `/files/${id}/${revision}.wacz`;
  const recordOf = async ({ id }) =>
    `/record/${(await listCaptures({ ...room.carrel, scope: EVERYTHING }, { crawl: id }))[0].id}`;
  /** As a page's script may. */
  const leaveTrace = () => room.tab.frames()[1].evaluate(() => localStorage.setItem("left", "a trace"));
  const replayed = async (name, words) => {
    await room.visit(at(`https://${name}.example/`));
    await archivedPage(room.tab).getByText(words).waitFor();
    return new URL(room.tab.frames()[1].url());
  };
  const probeOutcome = async (name) => {
    await room.visit(at(`https://${name}.example/`));
    return JSON.parse(await archivedPage(room.tab).locator("output:not(:empty)").innerText());
  };
  const probing = (name, addresses) =>
    wacz({
      pages: [site(name, `<output></output><script>(${probe})(${JSON.stringify(addresses)})</script>`)],
    });

  it.each(["curator", "listed"])("takes %s for staff, and back to the page asked for", async (name) => {
    await room.signIn(name, "/workroom/log");
    expect(await room.tab.locator("h1, .workroom-nav span").allInnerTexts()).toEqual([
      `Signed in as ${name}@library.example`,
      "Log",
    ]);
    expect(await found()).toEqual(["libel", "papers", "vault"]);
    expect((await room.ask("/search?q=confidential")).headers()["cache-control"]).toBe("private, no-store");
  });

  it.each([
    ["someone in no staff group", "student", () => undefined],
    ["a listed address that is not verified", "impostor", () => undefined],
    ["an expired token", "curator", () => ({ exp: Math.floor(Date.now() / 1000) - 600 })],
    ["a token signed with a foreign key", "curator", () => ({ signer: room.provider.foreignKey })],
    ["another issuer's token", "curator", () => ({ iss: "https://other.example" })],
    ["another client's token", "curator", () => ({ aud: "other" })],
    ["another attempt's token", "curator", () => ({ nonce: "other" })],
  ])("refuses %s", async (_, name, tamper) => {
    const logged = vi.spyOn(console, "error").mockImplementation(() => {});
    onTestFinished(() => logged.mockRestore());
    room.provider.tamper = tamper();
    await room.signIn(name);
    expect(await room.tab.locator("h1").innerText()).toBe("You are not signed in");
    expect(await found()).toEqual([]);
    expect((await room.post("/workroom/retry")).status()).toBe(401);
  });

  it("takes a token that was signed again unchanged, and sends no one on to another site", async () => {
    room.provider.tamper = {};
    await room.signIn("curator", "/workroom/sign-in?next=//other.example/");
    expect(room.tab.url()).toBe(`${room.sites.portalUrl}/workroom`);
  });

  it("ends a session after eight hours", async () => {
    await room.signIn("curator");
    vi.setSystemTime(Date.now() + 8 * 3600_000 + 1000);
    onTestFinished(() => vi.useRealTimers());
    expect((await room.post("/workroom/retry")).status()).toBe(401);
    expect((await room.ask(`/crawl/${crawls.vault.id}`)).status()).toBe(404);
  });

  it("lets a reader search and replay their own collection, and change nothing", async () => {
    await room.signIn("reader");
    expect(await found()).toEqual(["papers"]);
    expect((await replayed("papers", "confidential letters")).hostname).toBe("staff.localhost");
    expect((await room.visit(`/staff/replay${fileOf(crawls.vault)}`)).status()).toBe(404);
    expect((await room.visit("/workroom")).status()).toBe(403);
    expect((await room.post("/workroom/collection/access?id=papers", { access: "public" })).status()).toBe(
      403,
    );
  });

  it("replays private and withdrawn pages for staff on the third host, until they sign out", async () => {
    await room.signIn("curator");
    expect((await replayed("libel", "confidential rumour")).hostname).toBe("staff.localhost");
    const tickets = [];
    room.tab.on("request", (request) => request.url().includes("/ticket/") && tickets.push(request.url()));
    const viewer = await replayed("vault", "confidential deeds");
    expect(viewer.hostname).toBe("staff.localhost");

    await room.visit(`/crawl/${crawls.vault.id}`);
    const [download] = await Promise.all([
      room.tab.waitForEvent("download"),
      room.tab.getByRole("link", { name: /^Download/ }).click(),
    ]);
    expect([download.suggestedFilename(), await download.failure()]).toEqual(["a.wacz", null]);

    await room.tab.getByRole("link", { name: "Sign out" }).click();
    await expect
      .poll(async () => (await room.tab.context().cookies()).filter(({ name }) => /carrel/.test(name)))
      .toEqual([]);
    expect(await found()).toEqual([]);
    const borrowed = tickets[0].replace(/\/view\?.*/, fileOf(crawls.papers));
    for (const address of [
      borrowed,
      viewer.origin + fileOf(crawls.vault),
      viewer.origin + (await recordOf(crawls.vault)),
      `${viewer.origin}/banner${viewer.search}`,
    ])
      expect((await room.tab.goto(address)).status()).toBe(403);
    const sentOn = await room.tab.goto(viewer.href);
    expect([new URL(sentOn.url()).origin, sentOn.status()]).toEqual([room.sites.portalUrl, 404]);
  });

  it("keeps a public crawl's script from all that a signed-in curator may read", async () => {
    const { portalUrl, replayUrl, staffReplayUrl } = room.sites;
    const file = fileOf(crawls.vault);
    const record = await recordOf(crawls.vault);
    const addresses = [
      replayUrl + file,
      replayUrl + record,
      staffReplayUrl + record,
      staffReplayUrl + file,
      `${portalUrl}/staff/replay${file}`,
      `${portalUrl}/api/search?q=confidential`,
    ];
    await room.home.add("town/probe.wacz", probing("probe", addresses));
    await room.signIn("curator");
    await replayed("vault", "confidential deeds");
    await leaveTrace();
    expect(await probeOutcome("probe")).toEqual({
      host: "localhost",
      read: ["404 false", "404 false", "blocked", "blocked", "blocked", "blocked"],
      left: null,
    });
  });

  it("does not rest on the viewer's policy: cookies count for nothing in another site's requests", async () => {
    await room.signIn("curator");
    await replayed("vault", "confidential deeds");
    const cookie = (await room.tab.context().cookies())
      .map(({ name, value }) => `${name}=${value}`)
      .join("; ");
    const record = await recordOf(crawls.vault);
    const statuses = (from) => {
      const headers = { cookie, "sec-fetch-site": from, "sec-fetch-dest": "iframe" };
      const { listening, staffReplayUrl } = room.sites;
      const replies = [
        ask(listening.staffReplay, record, { ...headers, host: new URL(staffReplayUrl).host }),
        ask(listening.portal, `/crawl/${crawls.vault.id}`, headers),
      ];
      return Promise.all(replies.map(async (reply) => (await reply).status));
    };
    expect(await statuses("same-origin")).toEqual([200, 200]);
    expect(await statuses("same-site")).toEqual([403, 404]);
    for (const headers of [{}, { origin: room.sites.replayUrl }, { origin: "null" }])
      expect((await room.ask("/workroom/retry", { method: "POST", headers })).status()).toBe(403);
  });

  it("keeps a private crawl's script from the collection that was replayed before it", async () => {
    const addresses = [
      fileOf(crawls.vault),
      await recordOf(crawls.vault),
      fileOf(crawls.papers),
      await recordOf(crawls.papers),
    ];
    await room.home.add("papers/probe.wacz", probing("prying", addresses));
    await room.signIn("curator");
    await replayed("vault", "confidential deeds");
    await leaveTrace();
    expect(await probeOutcome("prying")).toEqual({
      host: "staff.localhost",
      read: ["403 false", "404 false", "403 false", "200 true"],
      left: null,
    });
  });
});

describeWith(["chromium"], "sign-in with a client secret", () => {
  // Basic authentication takes a secret form-encoded.
  const secret = "a+b/c=d:e%f g";
  const servedWith = (given) =>
    servedWithSignIn({ secret, prepare: () => vi.stubEnv("CARREL_OIDC_CLIENT_SECRET", given) });
  afterAll(() => vi.unstubAllEnvs());

  describe("that is right", () => {
    const room = servedWith(secret);
    it("lets staff in, and never gives the browser the secret", async () => {
      const asked = [];
      room.tab.on("request", (request) => asked.push(decodeURIComponent(request.url())));
      await room.signIn("curator");
      expect(await room.tab.locator("h1").innerText()).toBe("Overview");
      expect(asked.join()).toContain("code_challenge=");
      expect(asked.join()).not.toContain("c=d:e");
    });
  });

  describe("that is wrong", () => {
    const room = servedWith("mistyped");
    it("lets no one in, and logs that it is the client that was refused", async () => {
      const logged = vi.spyOn(console, "error").mockImplementation(() => {});
      onTestFinished(() => logged.mockRestore());
      await room.signIn("curator");
      expect(await room.tab.locator("h1").innerText()).toBe("You are not signed in");
      expect(logged.mock.calls.join()).toContain("invalid_client");
      expect(logged.mock.calls.join()).not.toContain("mistyped");
    });
  });
});
