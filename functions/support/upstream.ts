import { GetSecretValueCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { SetupError } from "../../shared/errors.ts";
import type { Upstream } from "../../shared/links/upstream.ts";

/** Logins come from the secret that CARREL_SYNC_SECRET names, and only public addresses are reached. */
export const deployedUpstream: Upstream = {
  publicOnly: true,
  async secrets() {
    const SecretId = process.env.CARREL_SYNC_SECRET;
    if (!SecretId) return {};
    const { SecretString = "" } = await new SecretsManagerClient({}).send(
      new GetSecretValueCommand({ SecretId }),
    );
    try {
      return { ...JSON.parse(SecretString) };
    } catch {
      // The parser's own message quotes the text.
      throw new SetupError(`The secret ${SecretId} is not a JSON object`);
    }
  },
};
