import { X509Certificate } from "node:crypto";
import { expect, it } from "vitest";
import { parseSettings } from "../../shared/config/settings.ts";
import { assess, checkManifest } from "../../shared/fixity/assess.ts";
import { packagesOf } from "../../shared/fixity/contents.ts";
import { bufferSource } from "../support/buffer-source.js";
import { corpusFile, expectedOf } from "../support/corpus.js";
import { worded } from "../support/messages.js";
import { describeWith } from "../support/needs.js";

async function opened(name) {
  const file = bufferSource(name, corpusFile(`${name}.wacz`));
  return [await packagesOf(file), { file, sums: { done: {} }, clock: { deadline: Infinity } }];
}

async function assessed(name, { change, trustedRoots } = {}) {
  const [packages, hashing] = await opened(name);
  change?.(packages[0].digest.signedData, packages[0]);
  return worded(await assess(packages, hashing, parseSettings({ trustedRoots }, "the test")));
}

const signedDataOf = async (name) => (await opened(name))[0][0].digest.signedData;
const topOf = (chain) => chain.match(/-----BEGIN.+?END CERTIFICATE-----/gs).at(-1);

describeWith(["corpus"], "real packages", () => {
  it("get the member and digest verdicts of an independent scan", async () => {
    for (const [name, expected] of expectedOf(["wacz", "multi-wacz"])) {
      const [[outer], hashing] = await opened(name.slice(0, -5));
      const { resources, unlisted, digest } = await checkManifest(outer, hashing);
      expect({ resources: resources.map(({ name, hash }) => [name, hash]), unlisted, digest }, name).toEqual({
        resources: expected.resources.map((it) => [
          it.path,
          it.matches_with_blocks_doubled ? "js-wacz" : it.hash,
        ]),
        unlisted: expected.unlisted_members,
        digest: expected.manifest_digest,
      });
      expect((await assessed(name.slice(0, -5))).signature.kind, name).toBe(
        (Object.values(expected.children ?? {})[0] ?? expected).signature,
      );
    }
  });

  it("are not called damaged for the hashing fault of js-wacz", async () => {
    expect(await assessed("scoop-js-wacz-lil")).toMatchObject({
      package: "ok",
      faults: [],
      notes: [expect.stringContaining("js-wacz")],
    });
  });

  it.each([
    ["browsertrix-2022-signed", "valid", "ok"],
    ["browsertrix-2023-pdf-signed", "valid", "ok"],
    ["awp-0.7-signed", "valid", "ok"],
    ["browsertrix-2022-signature-invalid", "untrusted", "ok"],
    ["awp-0.7-signature-altered", "broken", "ok"],
    ["awp-0.10-wrong-hash", "broken", "mismatch"],
    ["awp-0.10-warc-removed", "broken", "incomplete"],
    ["awp-0.10-pages-removed", "broken", "incomplete"],
    ["py-wacz-1.0", "unsigned", "ok"],
    ["handmade-pdf-deflated", "unsigned", "unchecked"],
  ])("%s is %s and %s", async (name, verdict, whole) => {
    expect(await assessed(name)).toMatchObject({ package: whole, signature: { verdict } });
  });

  it.each([
    ["signature", "does not verify"],
    ["hash", "not of this manifest"],
    ["created", "not the manifest's"],
    ["domainCert", "does not verify"],
    ["timeSignature", "of another signature"],
  ])("have a broken signature if its %s is another package's", async (field, reason) => {
    const other = await signedDataOf("browsertrix-2023-pdf-signed");
    const { signature } = await assessed("browsertrix-2022-signed", {
      change: (signed) => Object.assign(signed, { [field]: other[field] }),
    });
    expect(signature).toMatchObject({ verdict: "broken", notes: [expect.stringContaining(reason)] });
  });

  it.each([
    ["another domain", (signed) => Object.assign(signed, { domain: "example.org" })],
    [
      "not issued by the next",
      (signed) => Object.assign(signed, { domainCert: signed.domainCert + topOf(signed.timestampCert) }),
    ],
    [
      "under its certificate",
      (signed) => Object.assign(signed, { timestampCert: topOf(signed.timestampCert) }),
    ],
    ["another key", (signed) => Object.assign(signed, { crossSignedCert: signed.timestampCert })],
    [
      "ten minutes",
      (signed, { manifest }) =>
        [signed, manifest].map((it) => Object.assign(it, { created: "2021-01-01T00:00:00Z" })),
    ],
  ])("have a broken signature that says “%s”", async (reason, change) => {
    const { signature } = await assessed("browsertrix-2022-signed", { change });
    expect(signature).toMatchObject({ verdict: "broken", notes: [expect.stringContaining(reason)] });
  });

  it("are trusted by the roots that the settings name", async () => {
    const name = "browsertrix-2022-signature-invalid";
    const pem = topOf((await signedDataOf(name)).domainCert);
    for (const root of [pem, new X509Certificate(pem).fingerprint256])
      expect((await assessed(name, { trustedRoots: { domain: [root] } })).signature.verdict).toBe("valid");
    expect(
      (await assessed("browsertrix-2022-signed", { trustedRoots: { builtIn: false } })).signature.verdict,
    ).toBe("untrusted");
  });

  it("are trusted when the chain stops short of its root", async () => {
    const change = (signed) =>
      Object.assign(signed, { domainCert: signed.domainCert.replace(topOf(signed.domainCert), "") });
    expect((await assessed("browsertrix-2022-signed", { change })).signature.verdict).toBe("valid");
  });
});
