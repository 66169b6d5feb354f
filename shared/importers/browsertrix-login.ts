import { scryptSync } from "node:crypto";
import { z } from "zod";
import type { Holdings } from "../carrel.ts";
import { SetupError } from "../errors.ts";
import { hashOf } from "../ids.ts";
import { request } from "../links/http.ts";
import { fieldsOf } from "./api-reply.ts";

/** How long Browsertrix keeps an account locked. */
const LOCK_MS = 3_600_000;

const refusalsOf = (host: string) => `imports/refusals/${hashOf([host])}/`;

export function forgetRefusals({ derived }: Pick<Holdings, "derived">, host: string): Promise<void> {
  return derived.deleteAll(refusalsOf(host));
}

/** Gives a token. Five wrong passwords lock an account, so one that was refused is never sent again. */
export async function logIn({ derived, upstream }: Pick<Holdings, "derived" | "upstream">, host: string) {
  const secrets = await upstream.secrets();
  const { BROWSERTRIX_USER: username, BROWSERTRIX_PASSWORD: password, BROWSERTRIX_TOKEN: token } = secrets;
  if (!username || !password) {
    if (token?.trim()) return token.trim();
    throw new SetupError("Set BROWSERTRIX_USER and BROWSERTRIX_PASSWORD, or BROWSERTRIX_TOKEN");
  }
  // Enough to notice a new password, and too little to confirm a guess at this one.
  const place = refusalsOf(host) + scryptSync(password, `${host} ${username}`, 2).toString("hex");
  const refusal = ({ lockedUntil }: { lockedUntil?: number }) =>
    new SetupError(
      lockedUntil
        ? `${host} has locked the account after too many wrong passwords. Carrel leaves it alone for an hour`
        : `${host} refused the user name or password. Carrel sends them no more, until they change or --force is given`,
    );
  const saved = await derived.get(place);
  const earlier = saved && JSON.parse(saved.toString());
  if (earlier && !(earlier.lockedUntil < Date.now())) throw refusal(earlier);

  const reply = await request(upstream, new URL("/api/auth/jwt/login", host), {
    method: "POST",
    headers: { "content-type": "application/x-www-form-urlencoded" },
    body: new URLSearchParams({ username, password }).toString(),
  });
  if (![400, 401, 429].includes(reply.status))
    return (await fieldsOf(reply, z.object({ access_token: z.string() }))).access_token;
  reply.body.destroy();
  const refused = reply.status === 429 ? { lockedUntil: Date.now() + LOCK_MS } : {};
  // A function that may only read must still see a refusal, or it would take this for a fault and try again.
  await derived.put(place, JSON.stringify(refused)).catch(() => {});
  throw refusal(refused);
}
