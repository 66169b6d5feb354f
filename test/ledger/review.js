import { createHash } from "node:crypto";
import { withLedger } from "../../shared/ledger/ledger.ts";
import { bufferSource } from "../support/buffer-source.js";
import { listOf } from "../support/property.js";
import { record } from "../support/wacz.js";

export const URL = "https://example.org/a";
export const hashed = (algorithm, bytes, form = "hex") => createHash(algorithm).update(bytes).digest(form);

/** The bytes of a record whose id is `urn:test:<id>`. `warc` adds fields to its header, or with undefined removes them. */
export function made(id, { warc, ...spec } = {}) {
  return record({ url: URL, body: "hello", ...spec, warc: { "WARC-Record-ID": `<urn:test:${id}>`, ...warc } })
    .bytes;
}

export const edited = (bytes, from, to) => Buffer.from(bytes.toString("latin1").replace(from, to), "latin1");

/** The ledger of some files, each a buffer or a list of buffers to join. */
export function review(files, options = {}) {
  const sources = files.map((file, i) => bufferSource(`name-${i}`, Buffer.concat([file].flat())));
  return withLedger(sources, options, async (ledger) => {
    const entries = await listOf(ledger.entries());
    const findings = entries.flatMap((entry) => entry.findings);
    const stops = findings.filter(({ severity }) => severity === "stop");
    return { summary: ledger.summary, entries, findings, stops, codes: findings.map(({ code }) => code) };
  });
}
