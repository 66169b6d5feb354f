import { fileURLToPath } from "node:url";

/** Bundles lie in dist/ itself. Tests and benchmarks run this file from the source. */
const DIST = import.meta.url.endsWith(".ts") ? "../../dist/" : "./";

/** A file that the build puts in dist/. */
export function builtFile(name: string): string {
  return fileURLToPath(new URL(DIST + name, import.meta.url));
}
