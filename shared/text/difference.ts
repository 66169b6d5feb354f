import { diffArrays } from "diff";

/** The work grows with the square of this. */
const MOST_EDITS = 1500;
const UNSPACED =
  "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
/** In scripts without spaces, each letter counts as a word. */
const WORD = new RegExp(`(?:[${UNSPACED}]\\p{M}*|[^\\s${UNSPACED}]+)\\s*`, "gu");
const LINE = /\S[^\n]*\s*/g;

export interface Stretch {
  kind: "same" | "added" | "removed";
  text: string;
}

/** Word by word, else line by line. `none`: the texts differ too much for either, and are given whole. */
export function difference(
  before: string,
  after: string,
): { by: "word" | "line" | "none"; stretches: Stretch[] } {
  for (const [by, unit] of [
    ["word", WORD],
    ["line", LINE],
  ] as const) {
    const stretches = compare(`${before}\n`.match(unit) ?? [], `${after}\n`.match(unit) ?? []);
    if (stretches) return { by, stretches };
  }
  const whole: Stretch[] = [
    { kind: "removed", text: `${before}\n` },
    { kind: "added", text: after },
  ];
  return { by: "none", stretches: whole.filter(({ text }) => text.trim()) };
}

/** White space is shown but not compared, as crawlers break the same text into lines differently. */
function compare(before: string[], after: string[]): Stretch[] | undefined {
  const bare = (units: string[]) => units.map((unit) => unit.trimEnd());
  let [old, now] = [0, 0];
  const limits = { maxEditLength: MOST_EDITS, timeout: 3000 };
  return diffArrays(bare(before), bare(after), limits)?.map(({ added, removed, count }) => {
    const units = removed ? before.slice(old, old + count) : after.slice(now, now + count);
    if (!added) old += count;
    if (!removed) now += count;
    return { kind: added ? "added" : removed ? "removed" : "same", text: units.join("") };
  });
}

/** Some crawlers begin a page's text with its title, once or twice, and others do not. */
export function withoutTitle({ title, text }: { title: string; text: string }): string {
  let at = 0;
  while (title && text.startsWith(title, at) && /\s/.test(text[at + title.length] ?? ""))
    at += title.length + 1;
  return text.slice(at);
}
