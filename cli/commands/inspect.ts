import { type Command, Option } from "commander";
import type { InspectOptions } from "../inspect/run.ts";
import { UsageError } from "../usage.ts";

export function addInspectCommand(program: Command): void {
  const html = new Option("--html", "print a self-contained report with the capture graph");
  program
    .command("inspect")
    .description("check every record of WARCs, and print an evidence ledger")
    .argument("<file...>", "a WARC, ARC or WACZ, an s3:// object, or a crawl's id")
    .option("--summary", "print only the counts, the verdict and what it does not prove")
    .option("--neutral", "replace file names and URIs with neutral ids, for sharing")
    .option("--table", "print the readable form even when not on a terminal")
    .addOption(html.conflicts(["summary", "table"]))
    .action(async (files: string[], _, command: Command) => {
      const options = command.optsWithGlobals<InspectOptions>();
      if (options.json && (options.html || options.table))
        throw new UsageError(`--json cannot be used with --${options.html ? "html" : "table"}`);
      if (options.html && files.some((file) => /\.html?$/i.test(file)))
        throw new UsageError("--html takes no file name. Redirect the report: --html > report.html");
      const { inspect } = await import("../inspect/run.ts");
      await inspect(files, options);
    });
}
