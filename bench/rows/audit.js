import { carrel, indexAll, load, timed, withHome } from "../carrel.js";
import { corpusFile } from "../inputs.js";
import { inTurn, timeOf } from "../measure.js";
import { count } from "../report.js";

export async function audit({ folder, runs, report }) {
  const file = corpusFile(folder, "media.wacz");
  const { openCarrel, newRun, advance, isOver } = await load("shared/app/open.ts", "shared/fixity/run.ts");
  await withHome(folder, [file], async (home) => {
    const [{ sha256, size }] = (await indexAll(home)).result;
    const opened = await openCarrel({ home, env: {} });
    const inTurnsOf = async (milliseconds) => {
      const run = newRun(await opened.catalog.crawls(), { by: "bench" });
      while (!isOver(run)) await advance(opened, run, { deadline: Date.now() + milliseconds });
      if (run.outcomes[0].fixity.result !== "OK") throw new Error("The audit failed");
    };
    const speed = (work) => async () => ({ rate: size / 1000 / (await timeOf(work)) });
    const { openssl, routine, command, resumed } = await inTurn(runs, {
      openssl: speed(async () => {
        const { output } = await timed("openssl", ["dgst", "-sha256", file]);
        if (!output.includes(sha256)) throw new Error("The hashes differ");
      }),
      routine: speed(() => inTurnsOf(Number.POSITIVE_INFINITY)),
      command: speed(() => carrel(["--home", home, "verify"])),
      resumed: speed(() => inTurnsOf(250)),
    }).finally(opened.close);
    report.ratio("Routine audit of `media.wacz`, 1 GiB", {
      ours: routine.rate,
      theirs: openssl.rate,
      unit: "MB/s",
      against: "`openssl dgst -sha256`",
      atLeast: true,
      must: 0.8,
      aim: 0.95,
    });
    report.figure("`carrel verify` of `media.wacz`, whole process", `${count(command.rate)} MB/s`);
    report.figure("An audit that is resumed every 250 ms", `${count(resumed.rate)} MB/s`);
  });
}
