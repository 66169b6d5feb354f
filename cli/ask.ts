import { createInterface } from "node:readline/promises";

export const canAsk = () => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** Calls `use` with a function that asks questions on the terminal. Ctrl-C or Ctrl-D ends the command. */
export async function asking<Result>(use: (ask: (question: string) => Promise<string>) => Promise<Result>) {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const stop = () => process.exit(130);
  terminal.on("close", stop);
  try {
    return await use(async (question) => (await terminal.question(question)).trim());
  } finally {
    terminal.off("close", stop).close();
  }
}
