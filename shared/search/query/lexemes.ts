export type Lexeme =
  | { kind: "(" | ")" | "or" | "not" }
  | { kind: "field"; name: string }
  /** A `range` keeps its brackets. */
  | { kind: "word" | "phrase" | "range"; text: string };

const QUOTES = /[“”„‟«»＂「」『』]/g;
/** A URL keeps the brackets that it opens itself, as in `/wiki/Mercury_(planet)`. */
const ADDRESS = /^[^\s"()/]*[.:][^\s"()/]*\/(?:[^\s"()]|\([^\s"()]*\))*/;

export function lex(query: string, isField: (name: string) => boolean, hints: Set<string>): Lexeme[] {
  const lexemes: Lexeme[] = [];
  let rest = query.replace(QUOTES, '"').replace(/(?<=^|[\s(:-])‘([^‘"]*)’(?=$|[\s)])/g, '"$1"');
  const take = (pattern: RegExp) => {
    const match = pattern.exec(rest);
    if (match) rest = rest.slice(match[0].length);
    return match?.[0];
  };

  const next = (): Lexeme | undefined => {
    const isValue = lexemes.at(-1)?.kind === "field";
    const bracket = take(/^[()]/);
    if (bracket) return { kind: bracket as "(" | ")" };
    const phrase = take(/^"[^"]*"/);
    if (phrase) return { kind: "phrase", text: phrase.slice(1, -1) };
    if (take(/^"/)) {
      hints.add("A quotation mark has no partner, so it was ignored.");
      return undefined;
    }
    if (isValue) {
      const range = take(/^\[[^[\]]*\]/);
      if (range) return { kind: "range", text: range };
    } else {
      if (take(/^-(?=[^\s)-])/)) return { kind: "not" };
      const name = /^([a-z]+):(?!:)\s*[^\s)]/i.exec(rest)?.[1]?.toLowerCase();
      if (name && isField(name) && take(/^[a-z]+:/i)) return { kind: "field", name };
    }
    const text = take(ADDRESS) ?? (take(/^[^\s"()]+/) as string);
    if (isValue) return { kind: "word", text };
    if (text === "OR") return { kind: "or" };
    if (text === "NOT") return { kind: "not" };
    return text === "AND" ? undefined : { kind: "word", text };
  };

  for (take(/^\s+/); rest; take(/^\s+/)) {
    const lexeme = next();
    if (lexeme) lexemes.push(lexeme);
  }
  return lexemes;
}
