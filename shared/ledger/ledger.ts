import type { RangeSource } from "../formats/range-source.ts";
import type { Entry } from "./entry.ts";
import { resolveGraph } from "./graph.ts";
import { hashedSource } from "./hashed-source.ts";
import { neutraliser, neutralType } from "./neutral.ts";
import { linksOf, type Node, nodeOf } from "./node.ts";
import { fileDrafts, type Part } from "./package.ts";
import { Scratch } from "./scratch.ts";
import { Spool } from "./spool.ts";
import { type FileFacts, type Summary, Tally } from "./summary.ts";
import { checkWholePayloads, type SegmentDraft } from "./whole-payloads.ts";

export interface LedgerOptions {
  neutral?: boolean;
  /** Is told how many more bytes of the files have been read. */
  onBytes?: (bytes: number) => void;
}

export interface Ledger {
  summary: Summary;
  entries(): AsyncGenerator<Entry>;
}

/** A run of entries from one part of one file. */
interface Run {
  file: FileFacts;
  part: Part;
}

/**
 * Reads each file once, and gives the ledger to `use`. A line needs its file's digest and the links from later
 * records, so entries wait in a temporary file, and only the graph is kept in memory.
 */
export async function withLedger<Result>(
  sources: readonly RangeSource[],
  { neutral, onBytes }: LedgerOptions,
  use: (ledger: Ledger) => Promise<Result>,
): Promise<Result> {
  const scratch = await Scratch.open();
  const spool = new Spool<Entry>(scratch);
  const temporary = [scratch];
  try {
    const tally = new Tally();
    const count = (entry: Entry) =>
      tally.addEntry(neutral ? { ...entry, type: neutralType(entry.type) } : entry);
    const segments = new Map<number, SegmentDraft>();
    const files: FileFacts[] = [];
    const nodes: Node[] = [];
    const runs = new Map<number, Run>();
    let number = 0;
    for (const source of sources) {
      const id = `file-${files.length + 1}`;
      const file = { id, name: neutral ? id : source.name, bytes: source.size, digest: "", records: 0 };
      const content = hashedSource(source, onBytes);
      let latest: Part | undefined;
      for await (const [part, draft] of fileDrafts({ lookup: source, content, temporary })) {
        const { entry, references } = draft;
        entry.number = ++number;
        if (part !== latest) runs.set(number, { file, part });
        latest = part;
        if (references) {
          nodes.push(nodeOf(entry, references));
          file.records++;
        }
        if (entry.segment) segments.set(number, { ...draft, part });
        else count(entry);
        await spool.add(entry);
      }
      file.digest = await content.digest();
      files.push(file);
    }
    await checkWholePayloads(nodes, segments);
    for (const { entry } of segments.values()) count(entry);
    resolveGraph(nodes);
    for (const { findings = [] } of nodes) tally.addFindings(findings);

    async function* entries() {
      const neutralise = neutral ? neutraliser() : undefined;
      let run: Run | undefined;
      let next = 0;
      for await (const spooled of spool.items()) {
        const settled = segments.get(spooled.number)?.entry;
        const entry = settled ? structuredClone(settled) : spooled;
        run = runs.get(entry.number) ?? run;
        complete(entry, run as Run, entry.kind === "record" ? nodes[next++] : undefined);
        neutralise?.(entry);
        yield entry;
      }
    }
    return await use({ summary: tally.summary(files), entries });
  } finally {
    for (const file of temporary) await file.close();
  }
}

/** Adds what is known only once all files have been read. */
function complete(entry: Entry, { file, part }: Run, node?: Node): void {
  entry.file_id = file.id;
  entry.file_name = file.name;
  entry.file_digest = file.digest;
  entry.member_name = part.path.join("/") || null;
  entry.member_digest = part.digest ?? null;
  if (part.span) entry.spans.zip_member = part.span;
  const member = entry.spans.gzip_member;
  if (member) member.end = part.memberEnds.get(member.start) ?? member.end;
  if (!node) return;
  entry.links = linksOf(node);
  entry.segment = node.segment ?? null;
  entry.findings = entry.findings.concat(node.findings ?? []);
}
