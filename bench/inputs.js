import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import { generateWacz } from "./generate.js";

const TOOLS = { "js-wacz": "@harvard-lil/js-wacz@0.1.6", warcio: "warcio@2.4.11" };
/** Standard output is for the tables. */
const TO_LOG = { stdio: ["ignore", 2, 2] };

/** The path of `docs` or `media`, as `.wacz` or `.warc.gz`. */
export function corpusFile(folder, name) {
  const path = join(folder, name);
  if (!existsSync(path)) execFileSync("bash", [join(import.meta.dirname, "make-corpus.sh"), folder], TO_LOG);
  return path;
}

export async function generatedFile(folder, pages) {
  const path = join(folder, `generated-${pages}.wacz`);
  if (!existsSync(path)) {
    await generateWacz(`${path}.part`, pages);
    await rename(`${path}.part`, path);
  }
  return path;
}

/** The script of a program that Carrel is compared with. */
export function tool(folder, name) {
  const prefix = join(folder, "tools");
  const path = join(prefix, "node_modules/.bin", name);
  const install = ["install", "--no-audit", "--no-fund", "--prefix", prefix, ...Object.values(TOOLS)];
  if (!existsSync(path)) execFileSync("npm", install, TO_LOG);
  return path;
}
