import { hash } from "node:crypto";

/** MD5, SHA-1, SHA-256 and SHA-512. */
const DIGEST_BYTES = [16, 20, 32, 64];
const BASE32 = "abcdefghijklmnopqrstuvwxyz234567";

/** A digest in lower-case hex, with or without its algorithm, from hex, base32 or base64. Empty if it is none. */
export function digestInHex(written = ""): string {
  const value = written.slice(written.indexOf(":") + 1).replace(/=+$/, "");
  const fits = (bits: number) => DIGEST_BYTES.some((bytes) => Math.ceil((bytes * 8) / bits) === value.length);
  // 32 characters are an MD5 in hex or a SHA-1 in base32.
  if (/^[0-9a-f]+$/i.test(value) && fits(4) && !(value.length === 32 && /^sha/i.test(written))) {
    return value.toLowerCase();
  }
  if (/^[a-z2-7]+$/i.test(value) && fits(5)) return fromBase32(value.toLowerCase()).toString("hex");
  return /^[\w+/-]+$/.test(value) && fits(6) ? Buffer.from(value, "base64").toString("hex") : "";
}

const OF_NOTHING = ["md5", "sha1", "sha256", "sha512"].map((algorithm) => hash(algorithm, ""));

/** Whether a digest in hex is that of an empty payload. */
export function isOfNothing(digest: string): boolean {
  return OF_NOTHING.includes(digest);
}

function fromBase32(digits: string): Buffer {
  const bytes: number[] = [];
  let held = 0;
  let bits = 0;
  for (const digit of digits) {
    held = (held << 5) | BASE32.indexOf(digit);
    bits += 5;
    if (bits < 8) continue;
    bits -= 8;
    bytes.push((held >> bits) & 0xff);
  }
  return Buffer.from(bytes);
}
