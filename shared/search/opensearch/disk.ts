import { isRecent } from "../../base/clock.ts";
import { NoRoomError } from "../../base/errors.ts";
import { type OpenSearchClient, OpenSearchError } from "./client.ts";

const GIB = 2 ** 30;
const REMEMBERED_MS = 10_000;
/** Ingest stops this much sooner than the server would, which leaves room for merges and for removals. */
const MARGIN = 1.25;

interface Room {
  enough: boolean;
  /** The figures, in words. */
  said: string;
}

interface Stats {
  _shards: { successful: number };
  _all: { total: { store?: { size_in_bytes: number } } };
}

/** An account that may not see the disks can still index, until the server itself blocks writes. */
function unlessRefused(error: unknown): undefined {
  if (!(error instanceof OpenSearchError)) throw error;
}

/** The disks of an OpenSearch's nodes. */
export class Disks {
  #last?: { at: number; room: Promise<Room | undefined> };

  constructor(
    private readonly client: OpenSearchClient,
    private readonly onAws: boolean,
  ) {}

  async room(): Promise<Room> {
    const { free, needed } = await this.#fullest();
    return { enough: free >= needed, said: `${this.#has(free)}, and ingest needs ${needed.toFixed(1)}` };
  }

  /** Says so if a copy of these indexes would leave ingest no room. */
  async obstacleToCopy(aliases: string[]): Promise<string | undefined> {
    const fullest = await this.#fullest().catch(unlessRefused);
    if (!fullest) return undefined;
    let { free, needed, nodes } = fullest;
    for (const alias of aliases) {
      const request = { method: "GET", path: `/${alias}/_stats/store` } as const;
      const stats = await this.client.send<Stats>("read", request).catch(unlessRefused);
      const bytes = stats?._all.total.store?.size_in_bytes;
      // An index is spread over no more nodes than it has shards.
      if (bytes) needed += bytes / GIB / Math.min(nodes, stats._shards.successful);
    }
    return free >= needed ? undefined : `${this.#has(free)}, and a rebuild needs ${needed.toFixed(1)}`;
  }

  #has(free: number): string {
    return `OpenSearch at ${this.client.address} has ${free.toFixed(1)} GiB free on its fullest node`;
  }

  async #fullest(): Promise<{ free: number; needed: number; nodes: number }> {
    const rows = await this.client.send<Record<"disk.avail" | "disk.total", string | null>[]>("read", {
      method: "GET",
      path: "/_cat/allocation",
      querystring: { format: "json", bytes: "b" },
    });
    // The row for unassigned shards has no disk.
    const nodes = rows
      .filter((row) => row["disk.total"])
      .map((node) => ({
        free: Number(node["disk.avail"]) / GIB,
        needed: MARGIN * this.#blockedUnder(Number(node["disk.total"]) / GIB),
      }))
      .sort((a, b) => a.free - a.needed - (b.free - b.needed));
    const [fullest] = nodes;
    if (!fullest) throw this.client.fault("tells of no disk", false);
    return { ...fullest, nodes: nodes.length };
  }

  /** The figures, if ingest has no room. */
  async shortage(): Promise<string | undefined> {
    if (!this.#last || !isRecent(this.#last.at, REMEMBERED_MS))
      this.#last = { at: Date.now(), room: this.room().catch(unlessRefused) };
    const room = await this.#last.room;
    return room?.enough === false ? room.said : undefined;
  }

  async needRoom(): Promise<void> {
    const shortage = await this.shortage();
    if (shortage) throw new NoRoomError(shortage);
  }

  /** In GiB: AWS's rule, or OpenSearch's default flood stage. */
  #blockedUnder(total: number): number {
    return this.onAws ? Math.min(0.2 * total, 20) : 0.05 * total;
  }
}
