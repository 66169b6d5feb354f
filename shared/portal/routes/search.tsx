import { Hono } from "hono";
import { searchPages } from "../../search/search-pages.ts";
import type { SiteEnv } from "../../web/site.ts";
import { pageNumber } from "../parameters.ts";
import { RESULTS_PER_PAGE, readSearchState } from "../search-state.ts";
import { Search } from "../views/search.tsx";

export const searchRoutes = new Hono<SiteEnv>().get("/search", async (c) => {
  const state = readSearchState(c);
  const page = pageNumber(c);
  const found = await searchPages(c.var.holdings.index, c.var.scope, {
    ...state,
    offset: (page - 1) * RESULTS_PER_PAGE,
    limit: RESULTS_PER_PAGE,
  });
  return c.render(<Search state={state} page={page} found={found} />);
});
