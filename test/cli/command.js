import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";
import { builtFile } from "../../shared/base/assets.ts";
import { shortenPauses } from "../support/clock.js";
import { wacz } from "../support/wacz.js";
import { runInProcess } from "./in-process.js";

export const eventually = (check) => vi.waitFor(check, { timeout: 45_000, interval: 50 });

/** A WACZ of one page that says `word`. */
export function saying(word) {
  return wacz({
    pages: [{ url: `https://example.org/${word}`, html: `<title>A page</title><p>All about ${word}.</p>` }],
  });
}

/** The processes that tests have started and that have not ended. */
const running = new Set();

/**
 * A working folder with a home in it. `run` and `json` run a command there in the test's process. `runBuilt`, `start`
 * and `serve` give the built command a process of its own.
 */
export async function workplace(env = {}) {
  const folder = await mkdtemp(join(tmpdir(), "carrel-cli-"));
  const children = [];
  onTestFinished(async () => {
    for (const { child } of children) child.kill("SIGKILL");
    await Promise.all(children.map(({ ended }) => ended));
    await rm(folder, { recursive: true });
  });

  function start(...args) {
    const options = { cwd: folder, env: { ...process.env, ...env } };
    const child = spawn(process.execPath, [builtFile("carrel.js"), "--home", "home", ...args], options);
    const ended = Promise.all([once(child, "close"), text(child.stderr)]).then(([[status], stderr]) => ({
      status,
      stderr,
    }));
    children.push({ child, ended });
    running.add(child.on("close", () => running.delete(child)));
    return { child, ended };
  }

  async function run(...args) {
    // A command pauses so that servers notice what it did, which matters only if there is one.
    const restorePauses = running.size === 0 ? shortenPauses() : undefined;
    return runInProcess(["--home", "home", ...args], { cwd: folder, env }).finally(restorePauses);
  }

  async function runBuilt(...args) {
    const { child, ended } = start(...args);
    return { stdout: await text(child.stdout), ...(await ended) };
  }

  return {
    path: (name) => join(folder, name),
    start,
    run,
    runBuilt,
    /** The result of a command that must succeed. */
    async json(...args) {
      const { status, stdout, stderr } = await run(...args, "--json");
      if (status !== 0) throw new Error(`carrel ${args.join(" ")} ended with ${status}: ${stderr}${stdout}`);
      return JSON.parse(stdout);
    },
    async write(name, bytes) {
      await mkdir(dirname(join(folder, name)), { recursive: true });
      await writeFile(join(folder, name), await bytes);
      return name;
    },
    async serve(...args) {
      const { child, ended } = start("serve", "--port", "0", "--json", ...args);
      const early = ended.then(({ stderr }) => Promise.reject(new Error(`The server ended: ${stderr}`)));
      const [line] = await Promise.race([once(createInterface(child.stdout), "line"), early]);
      const sites = JSON.parse(line);
      const total = async (q) =>
        JSON.parse((await ask(sites.listening.portal, `/api/search?q=${q}`)).body).total;
      return { ...sites, child, ended, total };
    },
  };
}

/** Unlike `fetch`, it can send any Host header. */
export async function ask(address, path, headers = {}) {
  const [response] = await once(get(`http://${address}${path}`, { headers, agent: false }), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}
