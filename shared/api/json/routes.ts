import { Hono } from "hono";
import type { SiteEnv } from "../../web/site.ts";
import { captureOperations } from "./captures.ts";
import { holdingsOperations } from "./holdings.ts";
import { openApiDocument } from "./openapi.ts";
import { searchOperation } from "./search.ts";

const OPERATIONS = [searchOperation, ...holdingsOperations, ...captureOperations];

export const jsonRoutes = new Hono<SiteEnv>().get("/api/openapi.json", (c) =>
  c.json(openApiDocument(OPERATIONS, c.var.holdings.settings.name, c.var.portalUrl)),
);

for (const { path, answer } of OPERATIONS) {
  jsonRoutes.get(path.replace(/\{(\w+)\}/g, ":$1"), async (c) => c.json((await answer(c)) as object));
}
