import type { Command } from "commander";
import { table } from "../output.ts";
import { globalOptions, printResult } from "../session.ts";

export function addDoctorCommand(program: Command): void {
  program
    .command("doctor")
    .description("check a home or a stack, and say how to mend each fault")
    .action(async () => {
      const { diagnose } = await import("../../shared/app/doctor/doctor.ts");
      const findings = await diagnose(globalOptions());
      const rows = findings.flatMap(({ result, check, detail, repair }) => [
        [result, check, detail],
        ...(repair ? [["", "", repair]] : []),
      ]);
      printResult(findings, table(rows));
      if (findings.some(({ result }) => result === "fault")) process.exitCode = 1;
    });
}
