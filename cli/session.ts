import { constants, userInfo } from "node:os";
import type { Command } from "commander";
import { type OpenCarrel, openCarrel } from "../shared/app/open.ts";
import { setUpUnlessDown } from "../shared/operations/set-up.ts";
import { printJson, printLines } from "./output.ts";

/** How long work under way may take to stop by itself. Jobs survive being cut off, so this only spares a retry. */
const GRACE_MS = 8000;

export interface GlobalOptions {
  home: string;
  stack?: string;
  json?: boolean;
}

/** Opens the installation that the command line names, for as long as `work` takes. */
export async function withCarrel(
  command: Command,
  { runsJobs, paired }: { runsJobs: boolean; paired?: boolean },
  work: (carrel: OpenCarrel) => Promise<void>,
): Promise<void> {
  const { home, stack } = command.optsWithGlobals<GlobalOptions>();
  const carrel = await openCarrel({ home, stack, setUp: runsJobs, paired });
  try {
    await work(carrel);
  } finally {
    await carrel.close();
  }
}

/** For commands that run jobs, but have something to do while search is down. `outage` says why it is. */
export function withCarrelDespiteOutage(
  command: Command,
  work: (carrel: OpenCarrel, outage?: string) => Promise<void>,
): Promise<void> {
  return withCarrel(command, { runsJobs: false, paired: false }, async (carrel) =>
    work(carrel, await setUpUnlessDown(carrel)),
  );
}

export function printResult(command: Command, value: unknown, lines: () => string[]): void {
  if (command.optsWithGlobals<GlobalOptions>().json) printJson(value);
  else printLines(lines());
}

/** Aborts at SIGINT or SIGTERM, and a second one ends the process. The exit status is the shell's usual, unless given. */
export function interruption(status?: number): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"] as const) {
    let first = 0;
    process.on(name, () => {
      process.exitCode = status ?? 128 + constants.signals[name];
      first ||= Date.now();
      // npm passes on the signal that the terminal has already sent, so one key press can arrive twice.
      if (Date.now() - first > 500) process.exit();
      controller.abort();
      setTimeout(() => process.exit(), GRACE_MS);
    });
  }
  return controller.signal;
}

/** Who a curator's action is recorded under. */
export function curator(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user may have a number and no name.
    return `uid ${process.getuid?.()}`;
  }
}
