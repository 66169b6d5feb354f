import { scryptSync } from "node:crypto";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { SetupError } from "../base/errors.ts";
import { hashOf } from "../base/ids.ts";
import { msg } from "../base/messages.ts";
import type { ObjectStore } from "../storage/object-store.ts";
import { fieldsOf } from "./api-reply.ts";
import { request } from "./http.ts";
import type { RemoteParts } from "./upstream.ts";

/** How long Browsertrix keeps an account locked. */
const LOCK_MS = 3_600_000;
/** Longer than a request may stay silent. An older login with no outcome was begun by a killed process. */
const LOGIN_MS = 75_000;
const POLL_MS = 200;

/** Written before the password is sent, and removed if it was right. `until`: when the next attempt may be made. */
interface Attempt {
  outcome: "awaited" | "refused" | "locked";
  until?: number;
}

const attemptsAt = (host: string) => `imports/logins/${hashOf([host])}/`;

export function forgetRefusals({ derived }: Pick<RemoteParts, "derived">, host: string): Promise<void> {
  return derived.deleteAll(attemptsAt(host));
}

/** Gives a token. Five wrong passwords lock an account, so a password that was refused is never sent again. */
export async function logIn({ derived, upstream }: Pick<RemoteParts, "derived" | "upstream">, host: string) {
  const secrets = (await upstream.secrets?.()) ?? {};
  const { BROWSERTRIX_USER: username, BROWSERTRIX_PASSWORD: password, BROWSERTRIX_TOKEN: token } = secrets;
  if (!username || !password) {
    if (token?.trim()) return token.trim();
    throw new SetupError(msg("no-browsertrix-login"));
  }
  // Two bytes of hash are enough to notice a new password, and too few to confirm a guess at it.
  const prefix = `${attemptsAt(host)}${scryptSync(password, `${host} ${username}`, 2).toString("hex")}-`;
  const place = await beginAttempt(derived, prefix, host);
  const reply = await request(upstream, new URL("/api/auth/jwt/login", host), {
    method: "POST",
    headers: { "content-type": "application/x-www-form-urlencoded" },
    body: new URLSearchParams({ username, password }).toString(),
  }).catch(async (error) => {
    await derived.deleteAll(prefix);
    throw error;
  });
  if (![400, 401, 429].includes(reply.status)) {
    const [{ access_token }] = await Promise.all([
      fieldsOf(reply, z.object({ access_token: z.string() })),
      derived.deleteAll(prefix),
    ]);
    return access_token;
  }
  reply.body.destroy();
  const attempt: Attempt =
    reply.status === 429 ? { outcome: "locked", until: Date.now() + LOCK_MS } : { outcome: "refused" };
  await derived.put(place, JSON.stringify(attempt));
  throw refusal(host, attempt);
}

/** Waits for any other worker's attempt, and gives the key of a new one. Only one worker can create each numbered key. */
async function beginAttempt(derived: ObjectStore, prefix: string, host: string): Promise<string> {
  const awaited = (): Attempt => ({ outcome: "awaited", until: Date.now() + LOGIN_MS });
  // A disk without hard links shows an empty file first.
  const unwritten = awaited();
  for (let n = 0; ; ) {
    const saved = await derived.get(prefix + n);
    if (!saved) {
      if (await derived.create(prefix + n, Readable.from(JSON.stringify(awaited())))) return prefix + n;
      continue;
    }
    const attempt: Attempt = saved.length > 0 ? JSON.parse(saved.toString()) : unwritten;
    if (attempt.until && attempt.until < Date.now()) n++;
    else if (attempt.outcome !== "awaited") throw refusal(host, attempt);
    else n = await sleep(POLL_MS, 0);
  }
}

function refusal(host: string, { outcome }: Attempt): SetupError {
  return new SetupError(
    outcome === "locked" ? msg("account-locked", { host }) : msg("browsertrix-login-refused", { host }),
  );
}
