import { setTimeout as sleep } from "node:timers/promises";
import { isRecent } from "../base/clock.ts";
import { CodedError } from "../base/errors.ts";
import { hashOf, randomId } from "../base/ids.ts";
import { msg } from "../base/messages.ts";
import { pauseIfLate } from "../hashing/sums.ts";
import type { Turn } from "../model/job.ts";
import type { ObjectStore } from "../storage/object-store.ts";

/** A claim expires after this time, so a killed sync delays the next one no longer. */
const LIFE_MS = 15_000;
const RENEW_MS = 3000;
const POLL_MS = 200;

/**
 * The sole right to take files from one host, as two syncs would share cursors and both find a file untaken.
 * Each contender writes its claim and then looks for others, so of two at least one sees the other.
 */
export class Lease {
  readonly #folder: string;
  readonly #key: string;
  #renewed = 0;
  #renewal = Promise.resolve();
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly store: ObjectStore,
    private readonly host: string,
  ) {
    this.#folder = `imports/leases/${hashOf([host])}/`;
    this.#key = this.#folder + randomId();
  }

  /** Gives `busy` if another sync keeps renewing its claim. With `onWait`, it waits for that sync to end instead. */
  async take(turn: Turn, onWait?: () => void): Promise<"taken" | "busy"> {
    let first: string | undefined;
    for (;;) {
      let rivals = await this.#rivals();
      if (!rivals) {
        await this.#claim();
        rivals = await this.#rivals();
        if (!rivals) break;
        await this.store.deleteAll(this.#key);
      }
      if (!first) onWait?.();
      first ??= rivals;
      if (!onWait && rivals !== first) return "busy";
      pauseIfLate(turn);
      await sleep(POLL_MS * (1 + Math.random()));
    }
    // A failure is ignored here, as the sync meets it again when it next calls `keep`.
    this.#timer = setInterval(() => this.keep().catch(() => {}), RENEW_MS / 2).unref();
    return "taken";
  }

  /** Renews the claim. Throws if this process was suspended for so long that another sync took over. */
  keep(): Promise<void> {
    const renew = async () => {
      if (isRecent(this.#renewed, RENEW_MS)) return;
      if (!(await this.store.get(this.#key)))
        throw new CodedError(msg("sync-taken-over", { host: this.host }));
      await this.#claim();
    };
    this.#renewal = this.#renewal.then(renew, renew);
    return this.#renewal;
  }

  async release(): Promise<void> {
    clearInterval(this.#timer);
    await this.#renewal.catch(() => {});
    await this.store.deleteAll(this.#key);
  }

  async #claim(): Promise<void> {
    const now = Date.now();
    await this.store.put(this.#key, `${now + LIFE_MS}`);
    this.#renewed = now;
  }

  /** The times at which the others' claims end, as one text. Those that have ended are deleted. */
  async #rivals(): Promise<string> {
    const ends: number[] = [];
    for await (const { key } of this.store.list(this.#folder)) {
      if (key === this.#key) continue;
      const end = Number(await this.store.get(key));
      if (end > Date.now()) ends.push(end);
      else await this.store.deleteAll(key);
    }
    return ends.sort().join();
  }
}
