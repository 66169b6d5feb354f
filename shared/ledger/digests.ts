import { msg } from "../base/messages.ts";
import { digestInHex } from "../formats/warc/digest.ts";
import { type Block, DEFAULT_ALGORITHM, type Declared, PAYLOAD_TYPES } from "./block.ts";
import type { DigestCheck, Entry } from "./entry.ts";
import { capped } from "./fields.ts";
import { finding, type Report, type ReportDamage } from "./findings.ts";

const HEX_LENGTHS: Record<string, number> = { md5: 32, sha1: 40, sha256: 64, sha512: 128 };

type Verdict = Pick<DigestCheck, "scope" | "computed" | "outcome">;

/** Compares each declared digest with the bytes. `isWhole` is false if the block was cut short. */
export function checkDigests(
  entry: Entry,
  block: Block,
  isWhole: boolean,
  report: Report,
  reportDamage: ReportDamage,
): void {
  const add = (
    field: DigestCheck["field"],
    declared: string | null,
    algorithm: string | null,
    verdict: Verdict,
  ) => entry.digests.push({ field, declared, algorithm, layer: "record", ...verdict });

  for (const field of ["block", "payload"] as const) {
    const at = (field === "payload" ? entry.payload_offset : null) ?? entry.spans.block?.start;
    const say: Report = (code, message) => report(code, `The ${field} digest ${message}`, at);
    for (const declared of block.declared[field]) {
      const { algorithm, hex } = declared;
      let verdict = unchecked(field);
      if (!algorithm) say("digest-algorithm-unknown", "names no algorithm that can be checked");
      else if (hex.length !== HEX_LENGTHS[algorithm])
        say("digest-malformed", `is no ${algorithm} value in hex, base32 or base64`);
      else if (isWhole && field === "block")
        verdict = compared("block", block.sums.block.get(algorithm), hex);
      else if (isWhole) verdict = payloadVerdict(entry, block, { ...declared, algorithm }, say);
      if (algorithm && verdict.outcome === "mismatch") {
        const code =
          block.sums.block.get(algorithm) === hex
            ? "digest-of-whole-block"
            : (`${field}-digest-mismatch` as const);
        reportDamage("digest-mismatch", msg(code, { algorithm }), at);
      }
      add(field, capped(declared.written), algorithm ?? null, verdict);
    }
  }
  entry.payload_digest = entry.digests.find(({ field }) => field === "payload")?.declared ?? null;

  const computed = payloadSum(block, DEFAULT_ALGORITHM);
  if (!entry.payload_digest && computed && isWhole && entry.spans.payload && !entry.segment)
    add("payload", null, DEFAULT_ALGORITHM, { scope: "payload", computed, outcome: "not-declared" });
}

function payloadVerdict(
  entry: Entry,
  block: Block,
  { algorithm, hex }: Required<Declared>,
  say: Report,
): Verdict {
  if (entry.type === "revisit")
    return { scope: "original-payload", computed: null, outcome: "describes-original" };
  const body = block.sums.body.get(algorithm);
  if (entry.segment) return body === hex ? compared("segment", body, hex) : unchecked("all-segments");
  if (!entry.spans.payload || !PAYLOAD_TYPES.includes(entry.type ?? "")) {
    if (body === hex && !block.http) return compared("block", body, hex);
    say("digest-scope-unknown", "is declared, but no payload can be told apart in this record");
    return unchecked("unknown");
  }
  return bodyVerdict("payload", block, algorithm, hex, say);
}

/** Settles a segment's digests that cover the `whole` record, which is absent if it could not be put together. */
export function settleDigests(entry: Entry, whole: Block | undefined): void {
  const at = (entry.spans.record?.start ?? 0) + (entry.payload_offset ?? 0);
  const say: Report = (code, message) =>
    void entry.findings.push(finding(code, `The payload digest ${message}`, at));
  for (const check of entry.digests) {
    const { scope, algorithm, declared } = check;
    if (scope !== "all-segments" || !algorithm || !declared) continue;
    if (whole) Object.assign(check, bodyVerdict(scope, whole, algorithm, digestInHex(declared), say));
    else say("digest-unchecked", "covers all segments, and they cannot be put together");
    if (check.outcome === "mismatch")
      say("digest-mismatch", `is not the ${algorithm} of all segments together`);
  }
}

function bodyVerdict(
  scope: Verdict["scope"],
  block: Block,
  algorithm: string,
  hex: string,
  say: Report,
): Verdict {
  const body = block.sums.body.get(algorithm);
  if (block.chunks === "incomplete" && block.sums.dechunked.get(algorithm) === hex)
    return compared(scope, hex, hex);
  if (block.chunks === "complete" && body === hex) {
    say("digest-of-chunks", "was taken over the still-chunked bytes, as many tools do");
    return compared("chunked-payload", body, hex);
  }
  return compared(scope, payloadSum(block, algorithm), hex);
}

function payloadSum({ chunks, sums }: Block, algorithm: string): string | undefined {
  return (chunks === "complete" ? sums.dechunked : sums.body).get(algorithm);
}

function compared(scope: Verdict["scope"], computed: string | undefined, declared: string): Verdict {
  return { scope, computed: computed ?? null, outcome: computed === declared ? "match" : "mismatch" };
}

function unchecked(scope: Verdict["scope"]): Verdict {
  return { scope, computed: null, outcome: "not-checked" };
}
