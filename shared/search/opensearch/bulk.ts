import { isBusy, type OpenSearchClient } from "./client.ts";

/** AWS advises 3 to 5 MiB. A larger document goes alone. */
const BATCH_BYTES = 4 * 1024 * 1024;

interface Reply {
  items: { index: { status: number; _id?: string; error?: { type: string; reason: string } } }[];
}

/** Writes every document or throws. */
export async function bulk(
  client: OpenSearchClient,
  alias: string,
  documents: Iterable<[id: string, document: object]>,
): Promise<void> {
  let batch: string[] = [];
  let bytes = 0;
  for (const [id, document] of documents) {
    const lines = `${JSON.stringify({ index: { _id: id } })}\n${JSON.stringify(document)}\n`;
    const size = Buffer.byteLength(lines);
    if (bytes + size > BATCH_BYTES && batch.length > 0) {
      await sendBatch(client, alias, batch);
      batch = [];
      bytes = 0;
    }
    batch.push(lines);
    bytes += size;
  }
  if (batch.length > 0) await sendBatch(client, alias, batch);
}

function sendBatch(client: OpenSearchClient, alias: string, batch: string[]): Promise<void> {
  let pending = batch;
  return client.withRetries("write", async () => {
    const { items } = await client.sendOnce<Reply>("write", {
      method: "POST",
      path: `/${alias}/_bulk`,
      // Without require_alias, a write after the index was deleted would create one that has no mapping.
      querystring: { require_alias: true, filter_path: "items.*.status,items.*._id,items.*.error" },
      bulkBody: pending.join(""),
    });
    if (items?.length !== pending.length) throw client.fault("did not answer for every document", true);
    const failed = items.map(({ index }) => index).filter(({ error }) => error);
    pending = pending.filter((_, i) => items[i]?.index.error);
    const worst = failed.find(({ status }) => !isBusy(status)) ?? failed[0];
    if (!worst) return;
    const what = `refused document ${worst._id} for ${alias}: ${worst.error?.reason}`;
    throw client.fault(what, isBusy(worst.status), worst.error?.type, worst.status === 429);
  });
}
