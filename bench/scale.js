// node bench/scale.js DIR: indexes a generated WACZ of 5 GiB and one of a tenth of that. It needs 12 GiB in DIR.
import { existsSync } from "node:fs";
import { link, mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { carrel } from "./carrel.js";
import { generateWacz } from "./generate.js";

const folder = process.argv[2];
const rows = [];
for (const pages of [30_000, 300_000]) {
  const file = join(folder, `generated-${pages}.wacz`);
  if (!existsSync(file)) await generateWacz(file, pages);
  const home = await mkdtemp(join(folder, "home-"));
  await mkdir(join(home, "archive"));
  await link(file, join(home, "archive", "generated.wacz"));
  const { result, ...measured } = await carrel(["index", "--home", home]);
  const [crawl] = result;
  if (crawl.pages !== pages || crawl.warnings.length > 0)
    throw new Error(`Not read whole: ${JSON.stringify(crawl)}`);
  rows.push({ pages, MiB: crawl.size / 2 ** 20, ...measured });
  await rm(home, { recursive: true });
}
console.table(
  rows.map((row) =>
    Object.fromEntries(Object.entries(row).map(([name, value]) => [name, Math.round(value)])),
  ),
);
