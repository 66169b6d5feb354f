import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CORPUS } from "./needs.js";

/** Only for suites that need "corpus". */
export function expectedOf(kinds) {
  const all = Object.entries(JSON.parse(readFileSync(join(CORPUS, "expected.json"), "utf8")));
  return all.filter(([, { kind }]) => kinds.includes(kind));
}

export const corpusPath = (name) => join(CORPUS, name.endsWith(".wacz") ? "wacz" : "warc", name);
export const corpusFile = (name) => readFileSync(corpusPath(name));
