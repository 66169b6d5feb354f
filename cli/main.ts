import { flush, log } from "./output.ts";
import { runCommand } from "./program.ts";

// The warning is about later versions of the SDK than the one that Carrel pins.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";

// A reader that has seen enough, such as `head`, is no fault. A full disk is.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  log(`error: Cannot write the result: ${error.message}`);
  process.exit(1);
});
process.stderr.on("error", () => {});

await runCommand(process.argv.slice(2));
await flush();
// Idle worker threads and kept-alive connections would otherwise hold the process open.
process.exit();
