import { fold, isExtender, isUnspaced, type Letter } from "./fold.ts";

/** Longer words are cut, in pages and queries alike. */
export const MAX_TOKEN_LETTERS = 64;
const MAX_CLUSTER_LENGTH = 32;
const MAX_CACHED_CLUSTERS = 20_000;
const SPACE = 0x20;

/** `firstEnd` is where the token's first letter ends. Returning true stops the scan. */
export type TokenVisitor = (token: string, start: number, end: number, firstEnd: number) => unknown;

const characters: { extender: boolean; letters: Letter[] }[] = new Array(0x10000);
const clusters = new Map<string, Letter[]>();

function characterOf(code: number) {
  const known = characters[code];
  if (known) return known;
  const text = String.fromCodePoint(code);
  const character = { extender: isExtender(text), letters: fold(text) };
  if (code < characters.length) characters[code] = character;
  return character;
}

function lettersOf(cluster: string): Letter[] {
  if (clusters.size > MAX_CACHED_CLUSTERS) clusters.clear();
  const letters = clusters.get(cluster) ?? fold(cluster);
  clusters.set(cluster, letters);
  return letters;
}

/**
 * Visits each token with its place in the text. A run without spaces, `ABC`, gives `A AB BC C`: its pairs
 * find any part of it, and its two ends let a phrase go on into the words around it, as in `2021年3月`.
 */
export function scanTokens(text: string, visit: TokenVisitor): void {
  let kind: Letter["kind"] = "gap";
  // The word so far, or the last letter of a run without spaces.
  let held = "";
  let count = 0;
  let start = 0;
  let end = 0;
  const finish = () =>
    (kind === "spaced" || (kind === "unspaced" && count > 1)) && visit(held, start, end, end);

  for (let at = 0, next = 0; at < text.length; at = next) {
    const code = text.codePointAt(at) as number;
    const single = at + (code > 0xffff ? 2 : 1);
    const { letters } = characterOf(code);
    const furthest = letters[0]?.kind === "gap" ? single : Math.min(text.length, at + MAX_CLUSTER_LENGTH);
    for (next = single; next < furthest; ) {
      const following = text.codePointAt(next) as number;
      if (following < 0x80 || !characterOf(following).extender) break;
      next += following > 0xffff ? 2 : 1;
    }
    for (const letter of next === single ? letters : lettersOf(text.slice(at, next))) {
      if (letter.kind !== kind) {
        if (finish() === true) return;
        kind = letter.kind;
        held = "";
        count = 0;
        start = at;
      }
      if (kind === "unspaced") {
        if (visit(held + letter.text, start, next, count === 0 ? next : end) === true) return;
        held = letter.text;
        start = at;
      } else if (kind === "spaced" && count < MAX_TOKEN_LETTERS) {
        held += letter.text;
      }
      count++;
      end = next;
    }
  }
  finish();
}

export function tokensOf(text: string): string[] {
  const tokens: string[] = [];
  scanTokens(text, (token) => void tokens.push(token));
  return tokens;
}

/** The tokens to look for. A query may start or end in the middle of a page's run, so those ends are left off. */
export function queryTokens(text: string): string[] {
  const tokens = tokensOf(text);
  const isPair = (token = "") => isUnspaced(token) && [...token].length === 2;
  return tokens.slice(isPair(tokens[1]) ? 1 : 0, isPair(tokens.at(-2)) ? -1 : undefined);
}

/** The lower case of each ASCII letter and digit, and 0 for the rest. */
const ASCII = Uint8Array.from({ length: 0x80 }, (_, code) => {
  const lower = String.fromCharCode(code).toLowerCase();
  return /[a-z0-9]/.test(lower) ? lower.charCodeAt(0) : 0;
});

/** `tokensOf(text).join(" ")`, but ASCII words are copied as bytes and never become strings. */
export function tokenLine(text: string): string {
  let line = Buffer.allocUnsafe(text.length + 1);
  let size = 0;
  let wordAt = 0;
  let wordSize = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code < 0x80) {
      const lower = ASCII[code] as number;
      if (lower === 0) {
        if (size > wordSize) line[size++] = SPACE;
        wordAt = at + 1;
        wordSize = size;
      } else if (size - wordSize < MAX_TOKEN_LETTERS) {
        line[size++] = lower;
      }
      continue;
    }
    // Read this word again the slow way, up to the next ASCII gap.
    while (at + 1 < text.length && (text.charCodeAt(at + 1) >= 0x80 || ASCII[text.charCodeAt(at + 1)])) at++;
    const tokens = tokensOf(text.slice(wordAt, at + 1)).join(" ");
    const room = wordSize + tokens.length * 3 + text.length - at + 1;
    if (room > line.length) line = Buffer.concat([line], room * 2);
    size = wordSize + line.write(tokens, wordSize);
  }
  return line.toString("utf8", 0, size > 0 && line[size - 1] === SPACE ? size - 1 : size);
}
