/**
 * Ends a Vitest run with what was skipped and why, then `N passed, N failed`.
 * With `requireAll`, whatever was skipped counts as a failure.
 */
export class ClosingReporter {
  constructor({ requireAll }) {
    this.requireAll = requireAll;
  }

  onTestRunEnd(modules, unhandledErrors) {
    const tests = (state) => modules.flatMap((module) => [...module.children.allTests(state)]);
    // A file that does not load, or a hook that throws, fails no test of its own.
    const broken = modules
      .flatMap((module) => [module, ...module.children.allSuites()])
      .filter((suite) => suite.errors().length > 0);
    const skipped = tests("skipped");
    let failed = tests("failed").length + broken.length + unhandledErrors.length;

    const explained = this.requireAll ? skipped : skipped.filter((test) => test.result().note);
    if (explained.length > 0) console.log(this.requireAll ? "Skipped, though required:" : "Skipped:");
    for (const test of explained) {
      console.log(`  ${test.module.relativeModuleId}: ${test.fullName} (${test.result().note ?? "not run"})`);
    }
    if (this.requireAll && skipped.length > 0) {
      failed += skipped.length;
      process.exitCode = 1;
    }
    const rest = this.requireAll || skipped.length === 0 ? "" : `, ${skipped.length} skipped`;
    console.log(`${tests("passed").length} passed, ${failed} failed${rest}`);
  }
}
