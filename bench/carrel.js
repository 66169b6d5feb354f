import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const PROGRAM = fileURLToPath(new URL("../dist/carrel.js", import.meta.url));
const REPORT_USAGE = `data:text/javascript,import { writeSync } from "node:fs"; import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

/** Runs the built command with --json. Gives its result, its seconds by the clock and of processor, and its peak memory. */
export async function carrel(args, env = {}) {
  const started = performance.now();
  const child = spawn(process.execPath, ["--import", REPORT_USAGE, PROGRAM, "--json", ...args], {
    env: { PATH: process.env.PATH, ...env },
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  const [[status], output, log, usage] = await Promise.all([
    once(child, "close"),
    ...child.stdio.slice(1).map(text),
  ]);
  if (status !== 0) throw new Error(`carrel ${args.join(" ")} ended with ${status}:\n${log}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(usage);
  return {
    result: JSON.parse(output),
    seconds: (performance.now() - started) / 1000,
    processorSeconds: (userCPUTime + systemCPUTime) / 1e6,
    peakMiB: maxRSS / 1024,
  };
}
