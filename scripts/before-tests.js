import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const IN_MEMORY = "/dev/shm";
const ROOM_NEEDED = 4 * 2 ** 30;

/** Threads, the command and the functions all run from dist/, which must be fresh. */
function build() {
  const { status } = spawnSync(process.execPath, [join(import.meta.dirname, "build.js")], {
    stdio: "inherit",
  });
  if (status !== 0)
    throw new Error("The build failed. To test with dist/ as it is, set CARREL_TEST_SKIP_BUILD=1.");
}

/** Carrel syncs each file that it writes, so on a disk the tests would mostly wait. */
function fastestTemporaryFolder() {
  if (process.env.TMPDIR || !existsSync(IN_MEMORY)) return tmpdir();
  const { bavail, bsize } = statfsSync(IN_MEMORY);
  return bavail * bsize > ROOM_NEEDED ? IN_MEMORY : tmpdir();
}

/** Vitest's global set-up. */
export function setup({ config }) {
  if (!process.env.CARREL_TEST_SKIP_BUILD) build();
  const parent = config.mode === "soak" ? tmpdir() : fastestTemporaryFolder();
  const folder = mkdtempSync(join(parent, "carrel-tests-"));
  process.env.TMPDIR = folder;
  // Unlike a teardown, this also runs after Ctrl-C.
  process.once("exit", () => {
    try {
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    } catch {
      // A browser that is still closing writes to its profile. What it leaves is no reason to fail the run.
    }
  });
}
