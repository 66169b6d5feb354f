import { createHash, createPublicKey, verify } from "node:crypto";
import type { Settings } from "../config/settings.ts";
import { messageOf } from "../errors.ts";
import { asText, type JsonObject } from "../formats/loose-json.ts";
import { parseTime } from "../formats/timestamp.ts";
import { signatureKind } from "../formats/wacz/manifest.ts";
import type { ManifestCheck } from "./assess.ts";
import { distrust, linkedChain } from "./certificates.ts";
import type { Package } from "./contents.ts";
import type { Signature } from "./event.ts";

const TIME_STAMPING = "1.3.6.1.5.5.7.3.8";
const STAMP_WITHIN_MS = 10 * 60_000;
/** How long the usual signing services keep a key. */
const KEY_ROTATION_MS = 7 * 86_400_000;
const DOES_NOT_VERIFY = "the signature does not verify under its key";
/** Worst first. */
const VERDICTS: Signature["verdict"][] = ["broken", "untrusted", "unsigned", "valid"];

type Judgement = Omit<Signature, "kind">;

/** Follows the chain of trust from each member to the signature and, for a domain, on to its roots. */
export async function judgeSignature(
  { digest, manifest }: Package,
  check: ManifestCheck,
  settings: Settings,
): Promise<Signature> {
  const signed = digest?.signedData;
  if (!signed || !(signed.signature || signed.publicKey || signed.domainCert)) {
    const notes = signed
      ? ["signedData holds no signature. The signing service may have answered with an error."]
      : [];
    return { kind: "none", verdict: "unsigned", notes };
  }
  const kind = signatureKind({ signedData: signed });
  try {
    const hash = `sha256:${check.sha256}`;
    const created = secondOf(signed.created);
    if (check.digest !== "ok" || signed.hash !== hash) throw new Error("it is not of this manifest");
    if (created !== secondOf(manifest?.created)) throw new Error("its time is not the manifest's");
    const failing = check.resources.find(({ hash }) => hash === "mismatch" || hash === "missing");
    if (failing)
      throw new Error(
        `it covers ${failing.name}, which ${failing.hash === "missing" ? "is gone" : "does not match"}`,
      );
    const judged =
      kind === "domain" ? await judgeDomain(signed, hash, created, settings) : judgeAnonymous(signed, hash);
    const uncovered = [
      ...check.unlisted,
      ...check.resources.flatMap(({ name, hash }) => (hash === "no-hash" ? [name] : [])),
    ];
    judged.notes.push(...uncovered.slice(0, 10).map((name) => `It does not cover ${name}.`));
    return { kind, ...judged };
  } catch (error) {
    return { kind, verdict: "broken", notes: [`The check failed: ${messageOf(error).slice(0, 500)}.`] };
  }
}

/** A wrapper round several WACZs is seldom signed, so it stands as the worst of those inside. */
export function combinedSignature(packages: { name: string | null; signature: Signature }[]): Signature {
  const signed = packages.filter(({ name, signature }) => name !== null || signature.kind !== "none");
  const counted =
    signed[0]?.name === null ? signed.filter(({ signature }) => signature.kind !== "none") : signed;
  const [worst] = VERDICTS.flatMap((verdict) =>
    counted.filter(({ signature }) => signature.verdict === verdict),
  );
  if (!worst) return packages[0]?.signature ?? { kind: "none", verdict: "unsigned", notes: [] };
  const each = counted.flatMap(({ name, signature }) =>
    name === null ? [] : [`${name} is ${signature.verdict}.`],
  );
  const anySigned = counted.some(({ signature }) => signature.kind !== "none");
  return { ...worst.signature, notes: [...worst.signature.notes, ...(anySigned ? each.slice(0, 20) : [])] };
}

function judgeAnonymous(signed: JsonObject, hash: string): Judgement {
  const der = bytesOf(signed.publicKey);
  const key = createPublicKey({ key: der, format: "der", type: "spki" });
  if (!verify("sha256", Buffer.from(hash), { key, dsaEncoding: "ieee-p1363" }, bytesOf(signed.signature)))
    throw new Error(DOES_NOT_VERIFY);
  return { verdict: "valid", signer: createHash("sha256").update(der).digest("hex"), notes: [] };
}

async function judgeDomain(
  signed: JsonObject,
  hash: string,
  created: number | undefined,
  settings: Settings,
): Promise<Judgement> {
  const chain = linkedChain(signed.domainCert, "domainCert");
  const [leaf] = chain;
  if (!verify("sha256", Buffer.from(hash), leaf.publicKey, bytesOf(signed.signature)))
    throw new Error(DOES_NOT_VERIFY);
  const domain = asText(signed.domain) ?? "";
  // checkHost would take a leading dot for "any subdomain".
  if (!/^\w/.test(domain) || !leaf.checkHost(domain, { subject: "always" }))
    throw new Error("its certificate is for another domain");
  if (
    signed.crossSignedCert &&
    !linkedChain(signed.crossSignedCert, "crossSignedCert")[0].publicKey.equals(leaf.publicKey)
  )
    throw new Error("its cross-signed certificate holds another key");

  const stampers = linkedChain(signed.timestampCert, "timestampCert");
  const { stampedTime } = await import("./timestamp-token.ts");
  const at = stampedTime(bytesOf(signed.timeSignature), String(signed.signature), stampers[0].publicKey);
  // Some signers round up to the next second.
  if (created === undefined || created < at.getTime() - STAMP_WITHIN_MS || created > at.getTime() + 1000)
    throw new Error("its timestamp was not made within ten minutes after the package");

  const doubts = [
    ...distrust(chain, "domain", at, settings),
    ...distrust(stampers, "timestamp", at, settings),
    ...(stampers[0].keyUsage?.includes(TIME_STAMPING)
      ? []
      : ["The timestamp certificate is not one for time-stamping."]),
  ];
  const isOld = created - Date.parse(leaf.validFrom) > KEY_ROTATION_MS;
  return {
    verdict: doubts.length > 0 ? "untrusted" : "valid",
    signer: domain,
    signedAt: at.toISOString(),
    notes: [
      ...doubts,
      ...(isOld
        ? [
            "The certificate was more than seven days old, when most signing services would have changed their key.",
          ]
        : []),
    ],
  };
}

/** Signers may drop the milliseconds. */
function secondOf(time: unknown): number | undefined {
  const { valid, timestamp } = parseTime(asText(time) ?? "");
  return valid ? Math.floor(Date.parse(timestamp) / 1000) * 1000 : undefined;
}

function bytesOf(base64: unknown): Buffer {
  return Buffer.from(asText(base64) ?? "", "base64");
}
