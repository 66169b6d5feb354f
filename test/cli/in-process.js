import { format } from "node:util";
import { runCommand } from "../../cli/program.ts";

const SIGNALS = ["SIGINT", "SIGTERM"];

/** Sets properties, where `undefined` deletes one. Gives a function that puts back what was there. */
function lend(object, values) {
  const before = Object.keys(values).map((name) => [name, object[name]]);
  const assign = (entries) => {
    for (const [name, value] of entries) {
      if (value === undefined) delete object[name];
      else object[name] = value;
    }
  };
  assign(Object.entries(values));
  return () => assign(before);
}

let isTaken = false;

/**
 * Runs a command in the test's own process, which lends it a folder, an environment and output streams. That spares
 * the start of Node and of the threads. As these belong to the whole process, only one command can run at a time.
 */
export async function runInProcess(args, { cwd, env }) {
  if (isTaken) throw new Error("A command is already running in this process. Start a real one beside it.");
  isTaken = true;
  const output = { stdout: "", stderr: "" };
  const capture = (name) => ({
    isTTY: false,
    write(text, done) {
      output[name] += text;
      if (done) setImmediate(done);
      return true;
    },
  });
  const folder = process.cwd();
  const listeners = SIGNALS.flatMap((signal) => process.listeners(signal));
  process.chdir(cwd);
  const loans = [
    lend(process.env, env),
    lend(process.stdout, capture("stdout")),
    lend(process.stderr, capture("stderr")),
    lend(console, { error: (...values) => process.stderr.write(`${format(...values)}\n`) }),
  ];
  try {
    await runCommand(args);
    return { status: process.exitCode ?? 0, ...output };
  } finally {
    for (const giveBack of loans) giveBack();
    for (const signal of SIGNALS)
      for (const added of process.listeners(signal))
        if (!listeners.includes(added)) process.off(signal, added);
    process.exitCode = undefined;
    process.chdir(folder);
    isTaken = false;
  }
}
