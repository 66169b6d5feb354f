// SPDX-License-Identifier: AGPL-3.0-or-later
import DataLoader from "dataloader";
import { type Answer, LOOKUP_PATH, MOST_QUESTIONS, type Question } from "../model/replay-protocol.ts";

/** A page's requests reach the worker in bursts, a few milliseconds apart. */
const GATHER_MS = 4;
/** While this many lookups are under way, further questions wait and go together. */
const LOOKUPS_AT_ONCE = 2;
const RETRY_MS = [300, 1500];

/** The staff replay host refused the lookup, as the reader's pass is absent or has expired. */
export class RefusedError extends Error {}

const underWay = new Set<Promise<unknown>>();
const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

async function post(questions: readonly Question[]): Promise<Answer[]> {
  const body = new TextEncoder().encode(JSON.stringify(questions));
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", body));
  // CloudFront signs a request to a function, but leaves the hash of its body to the sender.
  const hex = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const headers = { "Content-Type": "application/json", "x-amz-content-sha256": hex };
  for (let tried = 0; ; tried++) {
    const reply = await fetch(LOOKUP_PATH, { method: "POST", headers, body }).catch(() => undefined);
    if (reply?.ok) return reply.json();
    if (reply?.status === 403) throw new RefusedError();
    // One failed lookup would leave a whole page without its styles.
    const wait = RETRY_MS[tried];
    if (wait === undefined) throw new Error(`The lookup failed: ${reply?.status ?? "no answer"}`);
    await sleep(wait);
  }
}

const loader = new DataLoader<Question, Answer>(
  (questions) => {
    const answers = post(questions);
    const ended: Promise<unknown> = answers.catch(() => {}).then(() => underWay.delete(ended));
    underWay.add(ended);
    return answers;
  },
  {
    // Every answer rests on the access rules of the moment.
    cache: false,
    maxBatchSize: MOST_QUESTIONS,
    batchScheduleFn: async (send) => {
      await sleep(GATHER_MS);
      if (underWay.size >= LOOKUPS_AT_ONCE) await Promise.race(underWay);
      send();
    },
  },
);

export const ask = (question: Question) => loader.load(question);
