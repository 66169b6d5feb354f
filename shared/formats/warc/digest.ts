import { hash } from "node:crypto";

/** The algorithms that Carrel can check, and the length of their digests in hex. */
export const HEX_LENGTHS = { md5: 32, sha1: 40, sha256: 64, sha512: 128 };
export type Algorithm = keyof typeof HEX_LENGTHS;
export const ALGORITHMS = Object.keys(HEX_LENGTHS) as Algorithm[];
const DIGEST_BYTES = Object.values(HEX_LENGTHS).map((length) => length / 2);
const BASE32 = "abcdefghijklmnopqrstuvwxyz234567";

export interface Digest {
  /** Absent if it is none that Carrel can check. */
  algorithm?: Algorithm;
  hex: string;
}

/** Reads a digest such as `SHA-1:…`. `unlabelled` is the algorithm of one that names none. */
export function parseDigest(written: string, unlabelled?: string): Digest {
  const label = (/^([\w-]+):/.exec(written)?.[1] ?? unlabelled)?.toLowerCase().replace("-", "");
  return { algorithm: ALGORITHMS.find((known) => known === label), hex: digestInHex(written) };
}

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

const OF_NOTHING = ALGORITHMS.map((algorithm) => hash(algorithm, ""));

/** Whether a digest in hex is that of an empty payload. */
export function isOfNothing(digest: string): boolean {
  return OF_NOTHING.includes(digest);
}

function fromBase32(digits: string): Buffer {
  const bytes: number[] = [];
  let pending = 0;
  let bits = 0;
  for (const digit of digits) {
    pending = (pending << 5) | BASE32.indexOf(digit);
    bits += 5;
    if (bits < 8) continue;
    bits -= 8;
    bytes.push((pending >> bits) & 0xff);
  }
  return Buffer.from(bytes);
}
