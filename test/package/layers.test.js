import { spawnSync } from "node:child_process";
import { cp, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, it, onTestFinished } from "vitest";

const ROOT = join(import.meta.dirname, "../..");
const BIOME = join(ROOT, "node_modules/@biomejs/biome/bin/biome");

const WRONG = {
  "shared/model/value.ts": 'import { a } from "../ingest/a.ts"; export const b = a;',
  "shared/model/type.ts": 'import type { A } from "../ingest/a.ts"; export type B = A;',
  "shared/model/named-type.ts": 'import { type A, a } from "../ingest/a.ts"; export const b: A = a;',
  "shared/model/inline-type.ts": 'export type B = import("../ingest/a.ts").A;',
  "shared/model/passed-on.ts": 'export { a } from "../ingest/a.ts";',
  "shared/model/type-passed-on.ts": 'export type { A } from "../ingest/a.ts";',
  "shared/model/lazy.ts": 'export const b = import("../ingest/a.ts");',
  "shared/model/next-layer.ts": 'import "../storage/a.ts";',
  "shared/search/sqlite/deep.ts": 'import "../../ingest/a.ts";',
  "shared/web/page.tsx": 'import "../portal/a.tsx";',
  "shared/app/command.ts": 'import "../../cli/a.ts";',
  "shared/unlisted/own.ts": 'import "../base/a.ts";',
};
const RIGHT = {
  "shared/ingest/value.ts": 'import { a } from "../model/a.ts"; export const b = a;',
  "shared/ingest/type.ts": 'import type { A } from "../model/a.ts"; export type B = A;',
  "shared/search/sqlite/sibling.ts": 'import "../words/a.ts";',
  "cli/command.ts": 'import "../shared/app/a.ts";',
};

it("has the linter fail on each import that points to a later layer, and on no other", async () => {
  const project = await mkdtemp(join(tmpdir(), "carrel-layers-"));
  onTestFinished(() => rm(project, { recursive: true }));
  for (const name of ["biome.json", "layers.grit", "life-cycle.grit", "messages.grit", ".gitignore"])
    await cp(join(ROOT, name), join(project, name));
  for (const [name, text] of Object.entries({ ...WRONG, ...RIGHT })) {
    await mkdir(dirname(join(project, name)), { recursive: true });
    await writeFile(join(project, name), text);
  }
  const { status, stdout } = spawnSync(process.execPath, [BIOME, "lint", "--reporter=github"], {
    cwd: project,
    encoding: "utf8",
  });
  const refused = [...stdout.matchAll(/file=(?:.*carrel-layers-\w+\/)?([^,]+),.*later layer/g)];
  expect(refused.map(([, name]) => name).sort()).toEqual(Object.keys(WRONG).sort());
  expect(status).toBe(1);
});
