import type { Context } from "hono";
import { BadInputError } from "../../base/errors.ts";
import { distance } from "../../formats/time-distance.ts";
import type { Capture } from "../../model/documents.ts";
import { noCaptures, Refusal } from "../../model/refusal.ts";
import type { SiteEnv } from "../../web/site.ts";
import { LINK_FORMAT, mementoLink } from "../links.ts";
import { readParameters } from "../parameters.ts";
import { refuseIfIncomplete } from "../refusal.ts";
import { ALL_FIELDS, cdxjLine, fieldNamed, jsonLine, textLine } from "./fields.ts";
import { BLOCK_ROWS, type CdxQuery, cdxParameters, MOST_ROWS } from "./query.ts";
import { readRows } from "./rows.ts";

const OUTPUTS = {
  cdxj: { type: "text/x-cdxj; charset=utf-8", line: cdxjLine },
  json: { type: "text/x-ndjson; charset=utf-8", line: jsonLine },
  text: { type: "text/plain; charset=utf-8", line: textLine },
};

/** The CDX server API, in pywb's dialect. */
export async function cdxServer(c: Context<SiteEnv>): Promise<Response> {
  const { holdings, scope, portalUrl } = c.var;
  const query = readParameters(c, cdxParameters);
  const { output, pageSize } = query;
  const named = (query.fl ?? query.fields)?.split(",").map((name) => fieldNamed(name.trim(), "fl"));
  const fields = named ? [...new Set(named)] : ALL_FIELDS;
  if (query.sort === "closest" && !query.closest) throw new BadInputError('"sort=closest" needs "closest".');
  await refuseIfIncomplete(holdings);

  if (query.showNumPages) {
    const { reached } = await readRows(holdings.index, scope, query, { first: Infinity, most: 1 });
    const blocks = Math.ceil(reached / BLOCK_ROWS);
    return c.json({ blocks, pages: Math.ceil(blocks / pageSize), pageSize });
  }

  const rows = await rowsAsked(c, query);
  // cdx_toolkit's iter() ends only at an empty page, and its get() fails on an empty reply.
  if (rows.length === 0 && query.page === undefined) throw noCaptures();
  if (output === "link") {
    const links = rows.map((row) => mementoLink(portalUrl, row));
    return c.body(links.join(",\n") + (rows.length > 0 ? "\n" : ""), 200, { "Content-Type": LINK_FORMAT });
  }
  const { type, line } = OUTPUTS[output];
  return c.body(rows.map((row) => `${line(row, fields)}\n`).join(""), 200, { "Content-Type": type });
}

async function rowsAsked(c: Context<SiteEnv>, query: CdxQuery): Promise<Capture[]> {
  const { holdings, scope } = c.var;
  const { closest, page, pageSize, limit = Infinity } = query;
  const first = (page ?? 0) * pageSize;
  const most = page === undefined ? limit : Math.min(limit, pageSize * BLOCK_ROWS);
  const wanted = closest ? { first: 0, most: MOST_ROWS + 1 } : { first, most: Math.min(most, MOST_ROWS + 1) };
  const { rows } = await readRows(holdings.index, scope, query, wanted);
  if (rows.length > MOST_ROWS) {
    const remedy = closest ? "Narrow its URL or dates" : 'Ask for it by "page", or give a "limit"';
    throw new Refusal(422, `The result has more than ${MOST_ROWS} rows. ${remedy}.`);
  }
  if (!closest) return rows;
  return rows
    .map((row) => ({ row, distance: distance(row.timestamp, closest) }))
    .sort((a, b) => a.distance - b.distance)
    .slice(first * BLOCK_ROWS, first * BLOCK_ROWS + most)
    .map(({ row }) => row);
}
