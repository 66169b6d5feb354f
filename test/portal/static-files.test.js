import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { builtFile } from "../../shared/base/assets.ts";
import { staticPath } from "../../shared/web/static-files.ts";
import { testHome } from "../support/home.js";
import { appsOf } from "./sites.js";

it("lets a stylesheet be kept under its own release's address, and under no other", async () => {
  const home = await testHome();
  onTestFinished(home.close);
  const { portal } = appsOf(home.carrel, "public");
  const [, linked] = /"stylesheet" href="(.*?)"/.exec(await (await portal.request("/")).text());
  const kept = async (path) => (await portal.request(path)).headers.get("cache-control");
  expect(await kept(linked)).toContain("immutable");
  expect(await kept("/static/v/0123456789ab/base.css")).toBe("no-store");
});

it("gives a script a new address when a module that it imports changes", async () => {
  const dist = await mkdtemp(join(tmpdir(), "carrel-dist-"));
  onTestFinished(() => rm(dist, { recursive: true }));
  await cp(builtFile("static"), join(dist, "static"), { recursive: true });
  vi.doMock("../../shared/base/assets.ts", () => ({ builtFile: (name) => join(dist, name) }));
  onTestFinished(() => {
    vi.doUnmock("../../shared/base/assets.ts");
    vi.resetModules();
  });
  async function afterRestart() {
    vi.resetModules();
    return (await import("../../shared/web/static-files.ts")).staticPath("banner.js");
  }
  expect(await afterRestart()).toBe(staticPath("banner.js"));
  await writeFile(join(dist, "static/marks.js"), "");
  expect(await afterRestart()).not.toBe(staticPath("banner.js"));
});
