// Writes test/released/format-N for the format of this Carrel, from the home of the format before.
// Run it after `npm run build`, and never once that format has been released.

import { spawnSync } from "node:child_process";
import { cp, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { load, PROGRAM } from "../../bench/carrel.js";

const { Catalog, FolderStore, FORMAT } = await load(
  "shared/catalog/catalog.ts",
  "shared/catalog/format.ts",
  "shared/storage/folder-store.ts",
);
const [before, target] = [FORMAT - 1, FORMAT].map((format) => join(import.meta.dirname, `format-${format}`));
const scratch = await mkdtemp(join(tmpdir(), "carrel-format-"));
const home = join(scratch, "home");

function carrel(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [PROGRAM, "--home", home, ...args], {
    encoding: "utf8",
  });
  // An export ends with 1 here, as one crawl's file is lost on purpose.
  if (status !== 0 && !stdout.startsWith("Exported"))
    throw new Error(`carrel ${args.join(" ")} ended with ${status}: ${stderr}${stdout}`);
  return stdout;
}

await cp(join(before, "home"), home, { recursive: true });
await rm(join(home, "backups"), { recursive: true });
const catalog = new Catalog(new FolderStore(join(home, "catalog")));
for (const name of await catalog.names(""))
  await catalog.write(`${name}.json`, await catalog.read(`${name}.json`));

// A WARC with a wrong length, so that messages are stored too.
const cut = join(scratch, `cut-${FORMAT}.warc`);
await writeFile(
  cut,
  `WARC/1.1\r\nWARC-Type: warcinfo\r\nContent-Length: ${100 + FORMAT}\r\n\r\nsoftware: none\r\n\r\n`,
);
carrel("index");
carrel("index", cut, "--collection", "unpublished");

await rm(target, { recursive: true, force: true });
carrel("collection", "export", "town-council", join(target, "export"));
carrel("catalog", "backup");
for (const name of (await readdir(join(home, "backups"))).sort().slice(0, -1))
  await rm(join(home, "backups", name));
for (const name of ["archive", "backups", "catalog", "carrel.json"])
  await cp(join(home, name), join(target, "home", name), { recursive: true });

// The fields that the format before listed, as later Carrels may add others.
const listed = JSON.parse(await readFile(join(before, "listed.json"), "utf8"));
const list = (noun, fields) =>
  JSON.parse(carrel(noun, "list", "--json")).map((one) =>
    Object.fromEntries(Object.keys(fields).map((name) => [name, one[name]])),
  );
listed.collections = list("collection", listed.collections[0]);
listed.crawls = list("crawl", { ...listed.crawls[0], warnings: [] }).map((crawl) => ({
  ...crawl,
  fixity: { baseline: crawl.fixity?.baseline },
}));
await writeFile(join(target, "listed.json"), `${JSON.stringify(listed, null, 2)}\n`);
await writeFile(join(target, "report.csv"), carrel("verify", "--report", "csv"));
await rm(scratch, { recursive: true });
