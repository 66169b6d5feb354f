import { expect, it, onTestFinished } from "vitest";
import { Seal } from "../../shared/staff/seal.ts";
import { saying } from "../cli/command.js";
import { deploy } from "../functions/deployment.js";
import { sampleEvent, startLambda } from "../functions/lambda.js";
import { secretStore } from "../functions/stand-ins.js";
import { describeWith } from "../support/needs.js";
import { startProvider } from "./provider.js";

const STAFF_REPLAY = "https://staff-replay.example";

describeWith(["s3", "opensearch"], "the bundled functions with sign-in", () => {
  it("send a stranger to the provider, take a curator's write, and hand staff a private file", async () => {
    const [provider, secrets] = [await startProvider(), await secretStore({})];
    const room = await deploy({
      signIn: { issuer: provider.issuer, clientId: "carrel", staffGroup: "staff" },
    });
    provider.register(room.portalUrl);
    const [[name, described]] = room.parameters;
    const parameter = { ...JSON.parse(described), staffReplayUrl: STAFF_REPLAY };
    room.parameters.set(name, JSON.stringify(parameter));
    const env = { ...parameter.env, ...room.serviceEnv, AWS_ENDPOINT_URL_SECRETS_MANAGER: secrets.url };
    const [workroom, staffReplay] = ["workroom", "staff-replay"].map((one) =>
      startLambda(one, room.stack.lambda(one), env),
    );
    onTestFinished(() =>
      Promise.all([workroom.stop(), staffReplay.stop(), room.close(), provider.close(), secrets.close()]),
    );
    const call = (lambda, rawPath, { method = "GET", ...rest } = {}) => {
      const event = { ...sampleEvent("portal-search"), rawPath, rawQueryString: "", ...rest };
      event.requestContext.http.method = method;
      return lambda.invoke(event);
    };

    const { headers } = await call(workroom, "/workroom/sign-in");
    expect(headers.location).toMatch(new RegExp(`^${provider.issuer}/auth\\?.*code_challenge_method=S256`));

    const session = await new Seal("{}").close("session", { name: "curator", staff: true, groups: [] }, 600);
    const cookies = ["reading", "workroom"].map(
      (one) => `carrel-${one}-${new URL(room.portalUrl).port}=${session}`,
    );
    const form = { origin: room.portalUrl, "content-type": "application/x-www-form-urlencoded" };
    const make = { method: "POST", headers: form, body: "folder=town" };
    expect((await call(workroom, "/workroom/collection/new", make)).statusCode).toBe(401);
    expect((await call(workroom, "/workroom/collection/new", { ...make, cookies })).statusCode).toBe(200);
    expect((await room.catalog.curation()).collections.has("town")).toBe(true);

    await room.put("town/a.wacz", await saying("deeds"));
    await room.deliver("intake-upload", "town/a.wacz");
    await room.settle();
    const { id, revision } = await room.catalog.crawlAt("town/a.wacz");
    const file = `/files/${id}/${revision}.wacz`;
    const sent = await fetch(`${room.portalUrl}/staff/replay${file}`, {
      headers: { cookie: cookies[0] },
      redirect: "manual",
    });
    const ticketed = new URL(sent.headers.get("location"));
    expect(ticketed.origin).toBe(STAFF_REPLAY);
    expect((await call(staffReplay, file)).statusCode).toBe(403);
    expect((await call(staffReplay, ticketed.pathname)).headers.location).toContain("town/a.wacz?X-Amz-");
  });
});
