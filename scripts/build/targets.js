import { mkdtemp, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { bundle, copyFile, copyFolder, DIST, ROOT } from "./output.js";

const { resolve } = createRequire(import.meta.url);

const THREAD = { "extract-thread": "shared/ingest/extract-thread.ts" };
/** Chunks lie directly in dist/, where `builtFile` expects a bundle to be. */
const INSTALLED = { packages: "external", splitting: true, chunkNames: "chunk-[hash]" };

async function copyStatic(dist) {
  const player = dirname(resolve("replaywebpage/index.html"));
  for (const name of ["ui.js", "sw.js", "LICENSE"]) {
    await copyFile(join(player, name), join(dist, "replaywebpage", name));
  }
  for (const app of ["portal", "replay"]) {
    await copyFolder(join(ROOT, "shared", app, "static"), join(dist, "static"));
  }
}

async function inScratchFolder(work) {
  const folder = await mkdtemp(join(tmpdir(), "carrel-build-"));
  try {
    await work(folder);
  } finally {
    await rm(folder, { recursive: true });
  }
}

export const TARGETS = {
  thread: () => bundle(THREAD, DIST, INSTALLED),
  cli: () => bundle({ carrel: "cli/main.ts" }, DIST, INSTALLED),
  static: () => copyStatic(DIST),
  sample: () =>
    inScratchFolder(async (folder) => {
      const { buildSample } = await import("../../sample/build.js");
      await buildSample(join(folder, "sample.wacz"));
      await copyFile(join(folder, "sample.wacz"), join(DIST, "sample.wacz"));
    }),
};
