import { fileURLToPath } from "node:url";

/** A file that the build puts in dist/. Bundles lie in dist/ itself, so one path serves them and the source. */
export function builtFile(name: string): string {
  return fileURLToPath(new URL(`../dist/${name}`, import.meta.url));
}
