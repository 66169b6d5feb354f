// Usage: node bench/fixity.js FILE.wacz
import { execFileSync } from "node:child_process";
import { link, mkdir, mkdtemp, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { carrel } from "./carrel.js";

const ROUNDS = 3;
const ROOT = fileURLToPath(new URL("..", import.meta.url));
const file = resolve(process.argv[2]);
const home = await mkdtemp(join(dirname(file), "home-"));

/** The audit alone, without the start of a process. */
async function loadAudit() {
  const outfile = join(ROOT, "node_modules/.cache/carrel-fixity.mjs");
  const contents = 'export * from "./shared/open.ts"; export * from "./shared/fixity/run.ts";';
  await build({
    stdin: { contents, resolveDir: ROOT },
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
  });
  const { openCarrel, newRun, advance, isOver } = await import(pathToFileURL(outfile));
  const opened = await openCarrel({ home, env: {} });
  const audit = async (milliseconds) => {
    const run = newRun(await opened.catalog.crawls(), { by: "bench" });
    while (!isOver(run)) await advance(opened, run, { deadline: Date.now() + milliseconds });
    if (run.outcomes[0].fixity.result !== "OK") throw new Error("The audit failed");
  };
  return { audit, close: opened.close };
}

try {
  await mkdir(join(home, "archive"));
  await link(file, join(home, "archive", "bench.wacz"));
  const [{ sha256, size }] = (await carrel(["--home", home, "index", join(home, "archive", "bench.wacz")]))
    .result;
  const { audit, close } = await loadAudit();
  const contenders = {
    "openssl dgst -sha256": () => {
      if (!String(execFileSync("openssl", ["dgst", "-sha256", file])).includes(sha256))
        throw new Error("The hashes differ");
    },
    "routine audit": () => audit(Infinity),
    "carrel verify, whole process": () => carrel(["--home", home, "verify"]),
    "audit resumed every 250 ms": () => audit(250),
  };
  const seconds = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, contender] of Object.entries(contenders)) {
      const started = performance.now();
      await contender();
      seconds[name].push((performance.now() - started) / 1000);
    }
  }
  await close();
  const medians = Object.entries(seconds).map(([name, all]) => [
    name,
    all.sort((a, b) => a - b)[ROUNDS >> 1],
  ]);
  for (const [name, median] of medians) {
    const share = Math.round((100 * medians[0][1]) / median);
    console.log(
      `${name}: ${median.toFixed(2)} s, ${Math.round(size / median / 1e6)} MB/s, ${share}% of openssl`,
    );
  }
} finally {
  await rm(home, { recursive: true });
}
