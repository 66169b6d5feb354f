import { afterAll, beforeAll } from "vitest";
import { testHome } from "./home.js";
import { expectReceiptToAddUp } from "./receipt.js";

/**
 * Within a suite: a function that indexes a file in a collection of its own, checks that the receipt adds up,
 * and gives the crawl with `find(q)` for its results and `urls(q)` for their URLs.
 */
export function readerOfFiles(options) {
  let home;
  let files = 0;
  beforeAll(async () => {
    home = await testHome(options);
  });
  afterAll(() => home.close());
  return async (bytes, name = "crawl.wacz") => {
    const crawl = await home.add(`c${++files}/${name}`, bytes);
    if (crawl.receipt) expectReceiptToAddUp(crawl);
    const filters = { crawl: [crawl.id] };
    const find = async (q) => (await home.search(q, { filters })).results;
    return { ...crawl, home, find, urls: (q) => home.urls(q, { filters }) };
  };
}
