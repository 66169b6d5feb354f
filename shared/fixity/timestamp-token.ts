import { createHash, type KeyObject, verify } from "node:crypto";
import type { OctetString } from "asn1js";
import { SignedData, TimeStampResp, TSTInfo } from "pkijs";
import { CodedError } from "../base/errors.ts";
import { msg } from "../base/messages.ts";

const DIGESTS: Record<string, string> = {
  "2.16.840.1.101.3.4.2.1": "sha256",
  "2.16.840.1.101.3.4.2.2": "sha384",
  "2.16.840.1.101.3.4.2.3": "sha512",
};
const MESSAGE_DIGEST = "1.2.840.113549.1.9.4";
const GRANTED_WITH_MODIFICATIONS = 1;
const SET_TAG = 0x31;

/**
 * The time at which the holder of `key` saw `message`, from an RFC 3161 response. Throws if the response does not
 * show that. pkijs only parses here: its own check needs certificates, which these tokens do not carry.
 */
export function stampedTime(response: Buffer, message: string, key: KeyObject): Date {
  const { status, timeStampToken } = TimeStampResp.fromBER(new Uint8Array(response));
  if (status.status > GRANTED_WITH_MODIFICATIONS || !timeStampToken)
    throw new CodedError(msg("stamp-not-granted"));
  const { encapContentInfo, signerInfos } = new SignedData({ schema: timeStampToken.content });
  const content = new Uint8Array(encapContentInfo.eContent?.getValue() ?? []);
  const { messageImprint, genTime } = TSTInfo.fromBER(content);
  if (!isDigestOf(message, messageImprint.hashAlgorithm.algorithmId, messageImprint.hashedMessage))
    throw new CodedError(msg("stamp-of-another-signature"));

  const [signer] = signerInfos;
  if (!signer?.signedAttrs) throw new CodedError(msg("stamp-unsigned"));
  const { digestAlgorithm, signedAttrs, signature } = signer;
  const digest = signedAttrs.attributes.find(({ type }) => type === MESSAGE_DIGEST)?.values[0];
  const signed = Buffer.concat([Buffer.of(SET_TAG), Buffer.from(signedAttrs.encodedValue).subarray(1)]);
  const holds =
    isDigestOf(content, digestAlgorithm.algorithmId, digest) &&
    verify(DIGESTS[digestAlgorithm.algorithmId], signed, key, signature.valueBlock.valueHexView);
  if (!holds) throw new CodedError(msg("stamp-does-not-verify"));
  return genTime;
}

function isDigestOf(bytes: string | Uint8Array, oid: string, digest?: OctetString): boolean {
  const algorithm = DIGESTS[oid];
  if (!algorithm) throw new CodedError(msg("stamp-weak-digest", { oid }));
  return (
    digest !== undefined &&
    createHash(algorithm).update(bytes).digest().equals(digest.valueBlock.valueHexView)
  );
}
