import type { Holdings } from "../../shared/crawls/carrel.ts";
import { Seal } from "../../shared/web/seal.ts";
import type { SignIn } from "../../shared/web/session.ts";
import { required } from "./environment.ts";
import { readSecret } from "./secret.ts";

/** Nothing, in a stack without sign-in, or while the deployment that adds it has yet to make its host. */
export async function deployedSignIn(
  { settings }: Holdings,
  { staffReplayUrl }: { portalUrl: string; staffReplayUrl?: string },
): Promise<SignIn | undefined> {
  if (!settings.signIn || !staffReplayUrl) return undefined;
  const seal = new Seal(await readSecret(required("CARREL_READING_KEY")));
  return { seal, staffReplayUrl, provider: true, workroom: true };
}
