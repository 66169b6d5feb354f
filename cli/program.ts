import { Command, CommanderError } from "commander";
import manifest from "../package.json" with { type: "json" };
import { messageOf } from "../shared/base/errors.ts";
import { addCatalogCommand } from "./commands/catalog.ts";
import { addCollectionCommand } from "./commands/collection.ts";
import { addCrawlCommand } from "./commands/crawl.ts";
import { addDoctorCommand } from "./commands/doctor.ts";
import { addImportCommand } from "./commands/import.ts";
import { addIndexCommand } from "./commands/index.ts";
import { addInspectCommand } from "./commands/inspect.ts";
import { addReindexCommand } from "./commands/reindex.ts";
import { addRestrictCommand } from "./commands/restrict.ts";
import { addRetryCommand } from "./commands/retry.ts";
import { addSearchCommand } from "./commands/search.ts";
import { addSearchUrlCommand } from "./commands/search-url.ts";
import { addServeCommand } from "./commands/serve.ts";
import { addStatusCommand } from "./commands/status.ts";
import { addVerifyCommand } from "./commands/verify.ts";
import { addWaczCommand } from "./commands/wacz.ts";
import { requireHomeForChecks } from "./existing-home.ts";
import { log } from "./output.ts";
import { nonEmpty, UsageError } from "./usage.ts";

/** Runs one command line. It prints to the process's streams, and leaves its status in `process.exitCode`. */
export async function runCommand(args: string[]): Promise<void> {
  const program = new Command("carrel")
    .description(manifest.description)
    .version(manifest.version)
    .option("--home <dir>", "the folder that holds archive/, catalog/ and derived/", nonEmpty, ".")
    .option("--stack <name>", "work on a deployed stack", nonEmpty)
    .option("--json", "print the result as JSON")
    .configureHelp({ showGlobalOptions: true })
    .hook("preAction", requireHomeForChecks)
    .exitOverride();

  addIndexCommand(program);
  addImportCommand(program);
  addWaczCommand(program);
  addServeCommand(program);
  addSearchCommand(program);
  addSearchUrlCommand(program);
  addCollectionCommand(program);
  addCrawlCommand(program);
  addRestrictCommand(program);
  addVerifyCommand(program);
  addStatusCommand(program);
  addRetryCommand(program);
  addReindexCommand(program);
  addCatalogCommand(program);
  addDoctorCommand(program);
  addInspectCommand(program);

  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
    } else {
      for (const line of `error: ${messageOf(error)}`.split("\n")) log(line);
      process.exitCode = error instanceof UsageError ? 2 : 1;
    }
  }
}
