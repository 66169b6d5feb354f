// Builds dist/: everything, or only the targets named, as in `node scripts/build.js cli static`.
import { TARGETS } from "./build/targets.js";

const named = process.argv.slice(2);
const unknown = named.filter((name) => !Object.hasOwn(TARGETS, name));
if (unknown.length > 0) {
  console.error(`No such target: ${unknown.join(", ")}. The targets are ${Object.keys(TARGETS).join(", ")}.`);
  process.exit(2);
}

await Promise.all(
  (named.length > 0 ? named : Object.keys(TARGETS)).map(async (name) => {
    try {
      await TARGETS[name]();
    } catch (error) {
      console.error(`Cannot build ${name}: ${error.message}`);
      process.exitCode = 1;
    }
  }),
);
