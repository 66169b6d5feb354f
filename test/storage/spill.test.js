import { createHash } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { FolderStore } from "../../shared/storage/folder-store.ts";
import { BucketSpill, emptySpill, Spill, SpillLostError } from "../../shared/storage/spill.ts";

const BUDGET = 400_000;
const noise = (n) => createHash("sha256").update(`${n}`).digest("hex");

async function scratch() {
  const folder = await mkdtemp(join(tmpdir(), "carrel-spill-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  return new FolderStore(folder);
}

async function all(batches) {
  const found = [];
  for await (const batch of batches) found.push(batch);
  return found;
}

async function spilled(lines) {
  const [store, state] = [await scratch(), emptySpill()];
  const spill = new Spill(store, "run-", state, BUDGET);
  for (const line of lines) await spill.add(line);
  await spill.flush();
  return { store, spill: new Spill(store, "run-", JSON.parse(JSON.stringify(state)), BUDGET) };
}

it.each([
  ["in no order", (n) => `${noise(n)} é東😀`],
  ["that are alike", (n) => `${n % 3}`.repeat(70)],
  ["with a long start in common", (n) => "a".repeat(300) + noise(n)],
  ["of which some are longer than a block", (n) => noise(n).repeat(n % 4000 === 0 ? 3000 : 1)],
])("sorts lines %s, and goes on from any of them", async (_, lineOf) => {
  const lines = Array.from({ length: 20_000 }, (_, n) => lineOf(n));
  const { spill } = await spilled(lines);
  lines.sort();
  for (const least of ["", lines[1], lines[12_345], `${lines.at(-1)}\0`]) {
    const found = (await all(spill.sorted(least))).flat();
    expect(found.join("\n") === lines.filter((line) => line >= least).join("\n")).toBe(true);
  }
});

it("reads little of what lies before the line that it goes on from", async () => {
  const { store, spill } = await spilled(Array.from({ length: 30_000 }, (_, n) => noise(n)));
  let bytes = 0;
  const open = store.open.bind(store);
  vi.spyOn(store, "open").mockImplementation((object) => ({
    read(offset, length) {
      bytes += length;
      return open(object).read(offset, length);
    },
  }));
  await all(spill.sorted("f"));
  expect(bytes).toBeLessThan((30_000 * 65) / 2);
  await store.deleteAll("run-1");
  await expect(all(spill.sorted())).rejects.toThrow(SpillLostError);
});

it("gives each bucket's items in the order in which they came, across runs", async () => {
  const spill = new BucketSpill(await scratch(), "run-", emptySpill());
  for (const [bucket, item] of [
    [4095, "z"],
    [7, "y"],
    [0, "x"],
    [7, "b\n"],
    [7, "a"],
  ]) {
    await spill.add(bucket, item);
    if (item === "x") await spill.flush();
  }
  expect(await all(spill.buckets(1))).toEqual([
    { bucket: 7, items: ["y", "b\n", "a"] },
    { bucket: 4095, items: ["z"] },
  ]);
  expect(await all(spill.buckets(4096))).toEqual([]);
});
