import { SingleBar } from "cli-progress";
import type { RangeSource } from "../../shared/formats/range-source.ts";
import type { Entry } from "../../shared/ledger/entry.ts";
import { type Ledger, withLedger } from "../../shared/ledger/ledger.ts";
import { flush, jsonOf, printJson, printLines } from "../output.ts";
import type { GlobalOptions } from "../session.ts";
import { sourceOf } from "./sources.ts";
import { entryLines, summaryLines } from "./text.ts";

const LINES_AT_ONCE = 200;

export interface InspectOptions extends GlobalOptions {
  summary?: boolean;
  neutral?: boolean;
  table?: boolean;
  html?: boolean;
}

export async function inspect(names: string[], options: InspectOptions): Promise<void> {
  const sources: RangeSource[] = [];
  for (const name of names) sources.push(await sourceOf(name));
  const totalBytes = sources.reduce((bytes, { size }) => bytes + size, 0);
  // cli-progress draws only on a terminal.
  const bar = new SingleBar({ format: "Reading {bar} {percentage}%", clearOnComplete: true, linewrap: true });
  bar.start(totalBytes, 0);
  const onBytes = (bytes: number) => bar.increment(bytes);
  await withLedger(sources, { neutral: options.neutral, onBytes }, (ledger) => {
    bar.stop();
    if (ledger.summary.stops > 0) process.exitCode = 1;
    return print(ledger, options);
  }).finally(() => bar.stop());
}

async function print(ledger: Ledger, { html, json, table, summary }: InspectOptions): Promise<void> {
  const readable = table || (process.stdout.isTTY && !json);
  if (html) {
    const { htmlReport } = await import("../../shared/ledger/report.tsx");
    printLines((await htmlReport(ledger)).split("\n"));
  } else if (summary) {
    if (readable) printLines(summaryLines(ledger.summary));
    else printJson(ledger.summary);
  } else if (readable) {
    await printEntries(ledger, entryLines, printLines);
    printLines(["", ...summaryLines(ledger.summary)]);
  } else {
    const write = (lines: string[]) => process.stdout.write(lines.join(""));
    await printEntries(ledger, (entry) => [`${jsonOf(entry)}\n`], write);
  }
}

async function printEntries(
  ledger: Ledger,
  linesOf: (entry: Entry, previous: Entry | undefined) => string[],
  write: (lines: string[]) => void,
): Promise<void> {
  const lines: string[] = [];
  let previous: Entry | undefined;
  for await (const entry of ledger.entries()) {
    for (const line of linesOf(entry, previous)) lines.push(line);
    previous = entry;
    if (lines.length < LINES_AT_ONCE) continue;
    write(lines.splice(0));
    if (!(await flush())) return;
  }
  write(lines);
}
