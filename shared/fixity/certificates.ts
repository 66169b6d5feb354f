import { X509Certificate } from "node:crypto";
import { rootCertificates } from "node:tls";
import { CodedError } from "../base/errors.ts";
import { type Message, msg } from "../base/messages.ts";
import type { Settings } from "../config/settings.ts";

/** SHA-256 fingerprints. */
const BUILT_IN = {
  domain: [
    // ISRG Root X1, ISRG Root X2, and X1 as cross-signed by DST Root CA X3.
    "96bcec06264976f37460779acf28c5a7cfe8a3c0aae11a8ffcee05c0bddf08c6",
    "69729b8e15a86efc177a57afb7171dfc64add28c2fca8cf1507e34453ccb1470",
    "6d99fb265eb1c5b3744765fcbc648f3cd8e1bffafdc4c2f99b9d47cf7ff1c24f",
  ],
  // The root of freetsa.org.
  timestamp: ["a6379e7cecc05faa3cbf076013d745e327bbbaa38c0b9af22469d4701d18aabc"],
};
const LONGEST_CHAIN = 10;

export type Chain = [X509Certificate, ...X509Certificate[]];

let knownToNode: X509Certificate[] | undefined;

/** A PEM chain, leaf first. Throws unless each certificate was issued by the next. */
export function linkedChain(pem: unknown, field: string): Chain {
  const blocks = String(pem).match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  if (blocks.length > LONGEST_CHAIN)
    throw new CodedError(msg("chain-too-long", { field, limit: LONGEST_CHAIN }));
  const [leaf, ...issuers] = blocks.map((block) => new X509Certificate(block));
  if (!leaf) throw new CodedError(msg("chain-empty", { field }));
  const chain: Chain = [leaf, ...issuers];
  if (issuers.every((issuer, i) => issued(issuer, chain[i] as X509Certificate))) return chain;
  throw new CodedError(msg("chain-unlinked", { field }));
}

/** Why a chain was not to be trusted at a time, if it was not. */
export function distrust(
  chain: Chain,
  use: keyof typeof BUILT_IN,
  at: Date,
  { trustedRoots }: Settings,
): Message[] {
  const isPem = (root: string) => root.includes("-----");
  const given = trustedRoots[use].filter(isPem).map((pem) => new X509Certificate(pem));
  const pins = new Set([
    ...(trustedRoots.builtIn ? BUILT_IN[use] : []),
    ...trustedRoots[use].filter((root) => !isPem(root)).map(plainHex),
    ...given.map(({ fingerprint256 }) => plainHex(fingerprint256)),
  ]);
  const isPinned = ({ fingerprint256 }: X509Certificate) => pins.has(plainHex(fingerprint256));
  // A chain may stop short of its root, and a fingerprint alone cannot check the last link.
  knownToNode ??= rootCertificates.map((pem) => new X509Certificate(pem));
  const roots = [...given, ...knownToNode.filter(isPinned)];
  const anchor = chain.findIndex((link) => isPinned(link) || roots.some((root) => issued(root, link)));
  if (anchor < 0) {
    const top = plainHex((chain.at(-1) as X509Certificate).fingerprint256);
    return [msg(`${use}-untrusted`, { top })];
  }
  const lapsed = chain
    .slice(0, anchor + 1)
    .some(({ validFrom, validTo }) => at < new Date(validFrom) || at > new Date(validTo));
  return lapsed ? [msg(`${use}-lapsed`)] : [];
}

function issued(issuer: X509Certificate, subject: X509Certificate): boolean {
  return issuer.ca && subject.checkIssued(issuer) && subject.verify(issuer.publicKey);
}

function plainHex(fingerprint: string): string {
  return fingerprint.replaceAll(":", "").toLowerCase();
}
