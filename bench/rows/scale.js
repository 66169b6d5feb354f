import { indexAll, load, withHome } from "../carrel.js";
import { pageUrl } from "../generate.js";
import { generatedFile } from "../inputs.js";
import { inTurn, median, timeOf } from "../measure.js";
import { amount, count } from "../report.js";

const LOOKUPS = 2000;

/** The median milliseconds to find the capture of a URL. */
async function lookupTime(home, pages) {
  const { openCarrel, keyRanges } = await load("shared/app/open.ts", "shared/formats/url-key.ts");
  const { index, rules, close } = await openCarrel({ home, env: {}, setUp: false });
  const { scope } = await rules.decide("staff");
  const find = async (url) => {
    let found = 0;
    for await (const _ of index.captures(scope, { ranges: keyRanges(url, "exact") })) found++;
    if (found !== 1) throw new Error(`${url} has ${found} captures`);
  };
  const times = [];
  for (let i = 0; i < LOOKUPS; i++) times.push(await timeOf(() => find(pageUrl((i * 7919) % pages))));
  await close();
  return median(times);
}

export async function scale({ folder, runs, sized, report }) {
  const few = sized(30_000);
  const ingest = (pages) => async () =>
    withHome(folder, [await generatedFile(folder, pages)], async (home) => {
      const ran = await indexAll(home);
      const [crawl] = ran.result;
      if (crawl.pages !== pages || crawl.warnings.length > 0)
        throw new Error(`Not read whole: ${ran.output}`);
      return { ...ran, size: crawl.size, lookupMs: await lookupTime(home, pages) };
    });
  const { small, large } = await inTurn(runs, { small: ingest(few), large: ingest(10 * few) });
  const compare = (work, key, unit, must) =>
    report.ratio(work, { ours: large[key], theirs: small[key], unit, against: "A tenth of the pages", must });
  const pages = `${count(10 * few)} pages`;
  compare(`\`carrel index\` of ${pages} in ${amount(large.size / 2 ** 30)} GiB`, "seconds", "s", 12);
  compare("Its peak memory", "peakMiB", "MiB", 1.5);
  report.ratio("Its peak memory", {
    ours: large.peakMiB,
    theirs: 1024,
    unit: "MiB",
    against: "The limit",
    must: 1,
  });
  compare(`URL lookup among ${pages}`, "lookupMs", "ms", 1.5);
}
