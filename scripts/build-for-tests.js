import { spawnSync } from "node:child_process";
import { join } from "node:path";

/** Vitest's global set-up. Threads, the command and the functions all run from dist/, which must be fresh. */
export function setup() {
  if (process.env.CARREL_TEST_SKIP_BUILD) return;
  const { status } = spawnSync(process.execPath, [join(import.meta.dirname, "build.js")], {
    stdio: "inherit",
  });
  if (status !== 0)
    throw new Error("The build failed. To test with dist/ as it is, set CARREL_TEST_SKIP_BUILD=1.");
}
