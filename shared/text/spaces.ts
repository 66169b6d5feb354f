export function foldSpaces(text: string): string {
  // Any white space but a lone space, which is most of it and needs no replacing.
  return text.trim().replace(/\s(?:\s+|(?<! ))/g, " ");
}

/** Folds the spaces in each line, and drops blank lines. */
export function foldLines(text: string): string {
  return text
    .split(/[\r\n]+/)
    .map(foldSpaces)
    .filter(Boolean)
    .join("\n");
}

/** Appends those lines of `other`, a second text of the same page, that `text` lacks. */
export function withNewLines(text: string, other: string): string {
  const known = new Set(text.split("\n"));
  return [text, ...other.split("\n").filter((line) => !known.has(line))].filter(Boolean).join("\n");
}
