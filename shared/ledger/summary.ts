import type { Entry } from "./entry.ts";
import { type Code, type Finding, SEVERITIES, type Severity } from "./findings.ts";

/** These apply whatever the verdict is. */
export const CAVEATS = [
  "A replay is not evidence: it is one tool's rendering, not the response that was captured.",
  "Sound boundaries do not prove that the content is complete, who owns it, that it is free of private data, or that it may be used. Bodies are not searched for private data.",
  "A matching digest shows only that the bytes in its scope are those that were hashed, not that the response was true or authorised.",
  "WARC-Date is the capture time that the tool recorded, not when the content was made.",
  "A record with no WARC-Truncated may still be cut short, and a whole graph may still lack records that were never captured.",
  "Media types and HTTP headers are claims, and do not prove what a payload is.",
];

export interface FileFacts {
  id: string;
  name: string;
  bytes: number;
  digest: string;
  records: number;
}

export interface Summary {
  records: number;
  types: Record<string, number>;
  stops: number;
  warnings: number;
  verdict: "clean" | "warnings" | "stop";
  /** The gravest first. */
  findings: { code: Code; severity: Severity; count: number }[];
  digests: Record<string, number>;
  files: FileFacts[];
  caveats: string[];
}

export class Tally {
  readonly #types = new Map<string, number>();
  readonly #codes = new Map<string, number>();
  readonly #digests = new Map<string, number>();

  addEntry({ kind, type, digests, findings }: Entry): void {
    if (kind === "record") increase(this.#types, type ?? "(none)");
    for (const { outcome } of digests) increase(this.#digests, outcome);
    this.addFindings(findings);
  }

  addFindings(findings: readonly Finding[]): void {
    for (const { code } of findings) increase(this.#codes, code);
  }

  summary(files: FileFacts[]): Summary {
    const findings = Object.entries(SEVERITIES)
      .map(([code, severity]) => ({ code: code as Code, severity, count: this.#codes.get(code) ?? 0 }))
      .filter(({ count }) => count > 0);
    const total = (of: Severity) =>
      findings.reduce((sum, { severity, count }) => sum + (severity === of ? count : 0), 0);
    const stops = total("stop");
    const warnings = total("warning");
    return {
      records: files.reduce((sum, { records }) => sum + records, 0),
      types: Object.fromEntries([...this.#types].sort(([a], [b]) => (a < b ? -1 : 1))),
      stops,
      warnings,
      verdict: stops > 0 ? "stop" : warnings > 0 ? "warnings" : "clean",
      findings,
      digests: Object.fromEntries(this.#digests),
      files,
      caveats: CAVEATS,
    };
  }
}

function increase(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}
