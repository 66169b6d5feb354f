import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";

const ROOT = join(import.meta.dirname, "../..");
const SKIPPING = 'it("works", () => {}); it("replays", ({ skip }) => skip("needs chromium"));';

/** Runs one test file under the project's own configuration. */
function vitest(source, env) {
  const folder = mkdtempSync(join(tmpdir(), "carrel-reporter-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "test"));
  writeFileSync(join(folder, "test/a.test.js"), source);
  const args = [join(ROOT, "node_modules/vitest/vitest.mjs"), "run", "--globals", "--dir", folder];
  const { status, stdout } = spawnSync(process.execPath, args, {
    cwd: ROOT,
    env: { ...process.env, CARREL_TEST_SKIP_BUILD: "1", CARREL_TEST_REQUIRE_ALL: "", ...env },
    encoding: "utf8",
  });
  return { status, closing: stdout.trimEnd().split("\n").slice(-2) };
}

describe("a test run", () => {
  it("names what it skipped and passes, even where CI is set", () => {
    expect(vitest(SKIPPING, { CI: "true" })).toEqual({
      status: 0,
      closing: [expect.stringContaining("replays (needs chromium)"), "1 passed, 0 failed, 1 skipped"],
    });
  });

  it("fails for a skipped test when everything is required", () => {
    expect(vitest(SKIPPING, { CARREL_TEST_REQUIRE_ALL: "1" })).toEqual({
      status: 1,
      closing: [expect.stringContaining("replays (needs chromium)"), "1 passed, 1 failed"],
    });
  });

  it("counts a file that does not load as a failure", () => {
    const { status, closing } = vitest('throw new Error("broken");');
    expect([status, closing[1]]).toEqual([1, "0 passed, 1 failed"]);
  });
});
