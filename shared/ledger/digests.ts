import { msg } from "../base/messages.ts";
import { digestInHex, HEX_LENGTHS } from "../formats/warc/digest.ts";
import { type Block, DEFAULT_ALGORITHM, PAYLOAD_TYPES } from "./block.ts";
import type { DigestCheck, Entry } from "./entry.ts";
import { capped } from "./fields.ts";
import { type Code, finding, type Report } from "./findings.ts";

type Scope = DigestCheck["scope"];
type Verdict = Pick<DigestCheck, "layer" | "scope" | "computed" | "outcome">;
/** Reports a finding about one digest. `message` goes on from the digest's name. */
type Say = (code: Code, message: string) => void;

/** Compares each declared digest with the bytes. `isWhole` is false if the block was cut short. */
export function checkDigests(entry: Entry, block: Block, isWhole: boolean, report: Report): void {
  for (const field of ["block", "payload"] as const) {
    const at = (field === "payload" ? entry.payload_offset : null) ?? entry.spans.block?.start;
    const say: Say = (code, message) => report(code, `The ${field} digest ${message}`, at);
    for (const declared of block.declared[field]) {
      const { algorithm, hex } = declared;
      let verdict = unchecked(field);
      if (!algorithm) say("digest-algorithm-unknown", "names no algorithm that can be checked");
      else if (hex.length !== HEX_LENGTHS[algorithm])
        say("digest-malformed", `is no ${algorithm} value in hex, base32 or base64`);
      else if (isWhole && field === "block")
        verdict = compared("block", block.sums.block.get(algorithm), hex);
      else if (isWhole) verdict = payloadVerdict(entry, block, algorithm, hex, say);
      if (algorithm && verdict.outcome === "mismatch") {
        const code =
          block.sums.block.get(algorithm) === hex
            ? "digest-of-whole-block"
            : (`${field}-digest-mismatch` as const);
        report("digest-mismatch", msg(code, { algorithm }), at);
      }
      entry.digests.push({
        field,
        declared: capped(declared.written),
        algorithm: algorithm ?? null,
        ...verdict,
      });
    }
  }
  entry.payload_digest = entry.digests.find(({ field }) => field === "payload")?.declared ?? null;

  const computed = payloadSum(block, DEFAULT_ALGORITHM);
  if (entry.payload_digest || !computed || !isWhole || !entry.spans.payload || entry.segment) return;
  const verdict: Verdict = { layer: "record", scope: "payload", computed, outcome: "not-declared" };
  entry.digests.push({ field: "payload", declared: null, algorithm: DEFAULT_ALGORITHM, ...verdict });
}

function payloadVerdict(entry: Entry, block: Block, algorithm: string, hex: string, say: Say): Verdict {
  if (entry.type === "revisit") return { ...unchecked("original-payload"), outcome: "describes-original" };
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
  const say: Say = (code, message) => entry.findings.push(finding(code, `The payload digest ${message}`, at));
  for (const check of entry.digests) {
    const { scope, algorithm, declared } = check;
    if (scope !== "all-segments" || !algorithm || !declared) continue;
    if (whole) Object.assign(check, bodyVerdict(scope, whole, algorithm, digestInHex(declared), say));
    else say("digest-unchecked", "covers all segments, and they cannot be put together");
    if (check.outcome === "mismatch")
      say("digest-mismatch", `is not the ${algorithm} of all segments together`);
  }
}

function bodyVerdict(scope: Scope, block: Block, algorithm: string, hex: string, say: Say): Verdict {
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

function compared(scope: Scope, computed: string | undefined, declared: string): Verdict {
  const outcome = computed === declared ? "match" : "mismatch";
  return { layer: "record", scope, computed: computed ?? null, outcome };
}

function unchecked(scope: Scope): Verdict {
  return { layer: "record", scope, computed: null, outcome: "not-checked" };
}
