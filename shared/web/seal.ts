import { hkdfSync } from "node:crypto";
import { jwtDecrypt } from "jose/jwt/decrypt";
import { EncryptJWT } from "jose/jwt/encrypt";

export type Purpose = "sign-in" | "session" | "ticket" | "pass" | "upload";

/** Makes tokens that a browser can carry, but neither read nor change. Each is good for one purpose. */
export class Seal {
  readonly #key: Uint8Array;

  constructor(secret: string) {
    this.#key = new Uint8Array(hkdfSync("sha256", secret, "", "carrel", 32));
  }

  close(purpose: Purpose, value: object, seconds: number): Promise<string> {
    return new EncryptJWT({ value })
      .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
      .setAudience(purpose)
      .setExpirationTime(`${seconds}s`)
      .encrypt(this.#key);
  }

  /** Nothing, if the token is absent, forged, expired or meant for something else. */
  open<Value>(purpose: Purpose, token = ""): Promise<Value | undefined> {
    return jwtDecrypt<{ value: Value }>(token, this.#key, { audience: purpose }).then(
      ({ payload }) => payload.value,
      () => undefined,
    );
  }
}
