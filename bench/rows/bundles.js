import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT, timed } from "../carrel.js";
import { inTurn } from "../measure.js";
import { AWS, OPENSEARCH } from "../services.js";

const STARTS_A_RUN = 9;
/** What a function must be told before it loads. It connects to nothing until its first request. */
const ENV = {
  ...AWS,
  CARREL_STACK: "bench",
  CARREL_SETTINGS: "{}",
  CARREL_ARCHIVE_BUCKET: "archive",
  CARREL_STATE_BUCKET: "state",
  CARREL_OPENSEARCH_URL: OPENSEARCH,
  CARREL_INDEX_PREFIX: "bench",
  CARREL_QUEUE_URL: "http://127.0.0.1/bench.fifo",
};
const LAMBDA = "globalThis.awslambda = { streamifyResponse: (handler) => handler };";

export async function bundles({ runs, report }) {
  const start = (script) => () => timed(process.execPath, ["--eval", script], ENV);
  const loading = (name) => {
    const bundle = pathToFileURL(join(ROOT, "dist/functions", name, "dist/index.js"));
    return start(`${LAMBDA} import(${JSON.stringify(bundle)})`);
  };
  const times = await inTurn(runs * STARTS_A_RUN, {
    empty: start("0"),
    portal: loading("portal"),
    replay: loading("replay"),
  });
  for (const [name, must] of Object.entries({ portal: 4, replay: 3 })) {
    report.ratio(`Loading the ${name} bundle in a new process`, {
      ours: times[name].seconds * 1000,
      theirs: times.empty.seconds * 1000,
      unit: "ms",
      against: "An empty Node start",
      must,
      aim: 2,
    });
  }
}
