import { createInterface } from "node:readline/promises";
import { parseWebUrl } from "../../shared/formats/url-key.ts";
import type { Metadata } from "../../shared/packaging/datapackage.ts";

const QUESTIONS = {
  title: "Title",
  description: "Description",
  creator: "Creator",
  keywords: "Keywords, with commas between them",
  license: "Licence, as an identifier or a URL",
  mainPageUrl: "URL of the main page",
  software: "Software that made the WARCs",
} as const;

/** On a terminal, asks for the metadata of a WACZ that was not given. Ctrl-C or Ctrl-D ends the command. */
export async function askForRest(given: Metadata): Promise<Metadata> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return given;
  const stop = () => process.exit(130);
  const terminal = createInterface({ input: process.stdin, output: process.stderr }).on("close", stop);
  const metadata = { ...given };
  for (const [name, question] of Object.entries(QUESTIONS) as [keyof typeof QUESTIONS, string][]) {
    while (!metadata[name]) {
      const answer = (await terminal.question(`${question} (Enter for none): `)).trim();
      if (!answer) break;
      if (name === "keywords") metadata.keywords = answer.split(/\s*,\s*/).filter(Boolean);
      else metadata[name] = name === "mainPageUrl" ? parseWebUrl(answer)?.href : answer;
    }
  }
  terminal.off("close", stop).close();
  return metadata;
}
