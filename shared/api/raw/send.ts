import type { Context } from "hono";
import { type StreamedRecord, streamRecord } from "../../formats/warc/streamed-record.ts";
import { Lookup } from "../../lookup/lookup.ts";
import { type Held, Records, refusalFor } from "../../lookup/records.ts";
import { Refusal } from "../../model/refusal.ts";
import type { SiteEnv } from "../../web/site.ts";
import { payloadOf } from "./payload.ts";
import { urlOfCopy } from "./payload-copy.ts";
import { replyWith } from "./reply.ts";

/** What a browser says when it means to run the reply, which no policy of the reply's own can stop. */
const RUNS = /script|worker|worklet|xslt/;

interface Chosen {
  holder: Held<StreamedRecord>;
  status: number;
  headers: Headers;
  /** The codings in which the payload may be left. */
  acceptEncoding?: string;
}

/** Replies with the payload of the record that `choose` reads, or with one range of it. */
export async function sendPayload(
  c: Context<SiteEnv>,
  choose: (records: Records<StreamedRecord>) => Promise<Chosen>,
): Promise<Response> {
  const { holdings, scope } = c.var;
  if (RUNS.test(`${c.req.header("Sec-Fetch-Dest")} ${c.req.header("Service-Worker")}`))
    throw new Refusal(403, "A raw capture is not to be run as a script.");
  const reading = new AbortController();
  c.req.raw.signal.addEventListener("abort", () => reading.abort());
  const lookup = new Lookup(holdings.index, scope);
  const records = new Records(holdings, lookup, ({ source }) => streamRecord(source, reading.signal));
  try {
    const { holder, status, headers, acceptEncoding } = await choose(records);
    // The copy that stands in for a large payload is unpacked, and every range must be of one and the same body.
    const fits = holder.size <= (holdings.mostReplyBytes ?? Infinity);
    const reply = await replyWith(await payloadOf(holder, fits ? acceptEncoding : ""), {
      status,
      headers,
      // No validator is sent, so none can match.
      range: c.req.header("If-Range") ? undefined : c.req.header("Range"),
      headOnly: c.req.method === "HEAD",
      mostBytes: holdings.mostReplyBytes,
      done: () => reading.abort(),
    });
    return reply ?? c.redirect(await urlOfCopy(holdings, holder));
  } catch (error) {
    reading.abort();
    throw refusalFor(error);
  }
}
