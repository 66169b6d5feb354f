import type { Entry, Link } from "./entry.ts";
import type { Summary } from "./summary.ts";

export const VERDICTS: Record<Summary["verdict"], string> = {
  clean: "No stop condition was met",
  warnings: "No stop condition was met, but there are warnings",
  stop: "Stop: the evidence is incomplete, contradictory or private",
};

/** The file, and the WARC within it. */
export function placeOf({ file_name, member_name }: Entry): string {
  return member_name ? `${file_name}, ${member_name}` : file_name;
}

/** The outcomes of a record's declared digests, in a word. */
export function digestWord({ digests }: Entry): string {
  const has = (outcome: string) => digests.some((digest) => digest.outcome === outcome);
  if (has("mismatch")) return "mismatch";
  if (has("not-checked")) return "unchecked";
  if (has("match")) return "match";
  return has("describes-original") ? "original's" : "none";
}

/** An outward link, such as "revisit of 12, by payload digest". */
export function linkWords({ kind, number, basis, both_sides }: Link): string {
  const words = kind === "same-uri" ? "same URI as" : kind.replace("-", " ");
  if (number === null) return `${words} a missing record`;
  const sides = both_sides === undefined ? "" : both_sides ? ", on both sides" : ", on one side";
  const by = basis === "record-id" ? "" : `, by ${basis.replaceAll("-", " ").replace("uri", "URI")}`;
  return `${words} ${number}${sides}${by}`;
}
