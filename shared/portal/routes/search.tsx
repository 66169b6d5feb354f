import { Hono } from "hono";
import { isIncomplete } from "../../crawls/completeness.ts";
import { capturesOf } from "../../lookup/find-capture.ts";
import { searchPages } from "../../search/search-pages.ts";
import { pageNumber } from "../../web/parameters.ts";
import { RESULTS_PER_PAGE, readSearchState } from "../../web/search-state.ts";
import type { SiteEnv } from "../../web/site.ts";
import { Search } from "../views/search.tsx";

export const searchRoutes = new Hono<SiteEnv>().get("/search", async (c) => {
  const state = readSearchState(c);
  const page = pageNumber(c);
  const found = await searchPages(c.var.holdings.index, c.var.scope, {
    ...state,
    offset: (page - 1) * RESULTS_PER_PAGE,
    limit: RESULTS_PER_PAGE,
  });
  // Images and other files have captures but are not pages, so the results alone cannot tell.
  const [pasted] = found.pastedUrl
    ? await capturesOf(c.var.holdings.index, c.var.scope, found.pastedUrl, { reverse: true, limit: 1 })
    : [];
  const incomplete = await isIncomplete(c.var.holdings, { maySayNothing: found.total === 0 });
  return c.render(<Search incomplete={incomplete} state={state} page={page} found={found} pasted={pasted} />);
});
