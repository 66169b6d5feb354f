import { Readable } from "node:stream";
import type { Handler } from "hono";
import { toArray } from "../../base/iterables.ts";
import { premisReport } from "../../fixity/premis.ts";
import { csvReport, historiesOf } from "../../fixity/report.ts";
import { showsCollection } from "../../model/scope.ts";
import type { SiteEnv } from "../../web/site.ts";

export function fixityReportPath(collection: string, ending: "csv" | "xml"): string {
  return `/fixity.${ending}?${new URLSearchParams({ collection })}`;
}

/** A collection's fixity record, as CSV and as PREMIS. */
export const fixityReport: Handler<SiteEnv> = async (c) => {
  const { holdings, scope, audience } = c.var;
  const collection = c.req.query("collection");
  if (!collection || !showsCollection(scope, collection)) return c.notFound();
  const crawls = await toArray(holdings.index.eachCrawl(scope, collection));
  if (crawls.length === 0) return c.notFound();
  // A list of damage may name a withdrawn URL.
  const histories = () => historiesOf(holdings.catalog, crawls, scope.withdrawn ? "public" : audience);
  const isCsv = c.req.path.endsWith(".csv");
  const report = isCsv ? csvReport(histories()) : premisReport(histories);
  return c.body(Readable.toWeb(Readable.from(report, { objectMode: false })) as ReadableStream, 200, {
    "Content-Type": `${isCsv ? "text/csv" : "application/xml"}; charset=utf-8`,
    "Content-Disposition": `attachment; filename="${c.req.path.slice(1)}"`,
  });
};
