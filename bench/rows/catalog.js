import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load, withHome } from "../carrel.js";
import { median } from "../measure.js";
import { amount, count } from "../report.js";

/** Holds, releases and notes, so that a third of the crawls stay held. */
function actionOf(n) {
  const crawl = Math.floor(n / 3)
    .toString(16)
    .padStart(12, "0");
  if (n % 3 === 0) return { kind: "hold-crawl", crawl, heldBy: "staff/review" };
  if (n % 3 === 1 && n % 9 !== 1) return { kind: "release-crawl", crawl };
  return { kind: "set-crawl", crawl, fields: { note: `Checked against order ${n}` } };
}

/** In milliseconds of processor time, which shows work that grows with the log whatever the disk does. */
async function timeOf(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

export async function catalog({ folder, runs, sized, report }) {
  const { openCarrel, actionName } = await load("shared/app/open.ts", "shared/catalog/action-numbers.ts");
  const size = sized(100_000);
  await withHome(folder, [], async (home) => {
    const writer = await openCarrel({ home, env: {} });
    mkdirSync(join(home, "catalog/actions"), { recursive: true });
    for (let n = 0; n < size; n++) {
      const action = { format: 1, ...actionOf(n), at: new Date().toISOString(), by: "bench" };
      writeFileSync(join(home, `catalog/actions/${actionName(n + 1)}.json`), JSON.stringify(action));
    }
    const times = { "making the first snapshot": [await timeOf(() => writer.catalog.log.maintain())] };
    for (let run = 0; run < runs; run++) {
      const reader = await openCarrel({ home, env: {}, setUp: false });
      const steps = {
        "a new portal's first decision": () => reader.rules.decide("public"),
        "a refresh with nothing new": () => reader.catalog.curation(),
        "recording an action": () => writer.catalog.record(actionOf(run), "bench"),
        "the refresh after it": () => reader.catalog.curation(),
      };
      for (const [name, step] of Object.entries(steps))
        times[name] = [...(times[name] ?? []), await timeOf(step)];
      await reader.close();
    }
    await writer.close();
    for (const [name, all] of Object.entries(times))
      report.figure(
        `${count(size)} actions in a folder: ${name}`,
        `${amount(median(all))} ms of processor time`,
      );
  });
}
