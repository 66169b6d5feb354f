import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { decodeJwt, SignJWT } from "jose";
import Provider from "oidc-provider";

const PEOPLE = {
  curator: { groups: ["archivists"] },
  listed: {},
  impostor: { email: "listed@library.example", email_verified: false },
  reader: { groups: ["historians", "rowers"] },
  student: { groups: ["rowers"] },
};
const newKey = () => generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;

/** An OpenID provider on loopback. While `tamper` is set, its ID tokens are signed again with those changes. */
export async function startProvider() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const key = newKey();
  const self = {
    issuer,
    foreignKey: newKey(),
    tamper: undefined,
    close: () => server.close().closeAllConnections(),
    register(portalUrl, secret) {
      const provider = new Provider(issuer, {
        clients: [
          {
            client_id: "carrel",
            client_secret: secret,
            token_endpoint_auth_method: secret ? "client_secret_basic" : "none",
            redirect_uris: [`${portalUrl}/workroom/callback`],
          },
        ],
        pkce: { required: () => true },
        jwks: { keys: [{ ...key.export({ format: "jwk" }), kid: "one" }] },
        cookies: { keys: ["for tests"] },
        claims: { email: ["email", "email_verified"], profile: ["groups"] },
        ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
        features: { devInteractions: { enabled: false } },
        findAccount: (_, accountId) => ({
          accountId,
          claims: () => ({
            sub: accountId,
            email: `${accountId}@library.example`,
            email_verified: true,
            ...PEOPLE[accountId],
          }),
        }),
      });
      provider.use(async (context, next) => {
        await next();
        if (!self.tamper || !context.body?.id_token) return;
        const { signer = key, ...claims } = self.tamper;
        context.body.id_token = await new SignJWT({ ...decodeJwt(context.body.id_token), ...claims })
          .setProtectedHeader({ alg: "RS256", kid: "one" })
          .sign(signer);
      });
      const answer = provider.callback();
      server.on("request", (request, response) =>
        request.url.startsWith("/interaction/")
          ? logIn(provider, request, response)
          : answer(request, response),
      );
    },
  };
  return self;
}

async function logIn(provider, request, response) {
  if (request.method === "GET") {
    const form = '<link rel="icon" href="data:,"><form method="post"><input name="login"></form>';
    return response.writeHead(200, { "content-type": "text/html" }).end(form);
  }
  const accountId = new URLSearchParams(await text(request)).get("login");
  const grant = new provider.Grant({ accountId, clientId: "carrel" });
  grant.addOIDCScope("openid email profile");
  await provider.interactionFinished(request, response, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}
