import pMap from "p-map";
import { english, type Message } from "../base/messages.ts";
import { type Source, sourceId } from "../config/sources.ts";
import type { Holdings } from "../crawls/carrel.ts";
import type { Offer } from "./offer.ts";

const HAND_RUN_SHOWN_MS = 7 * 86_400_000;

/** What one sync did, or in a dry run would do. */
export interface Run {
  source: string;
  started: string;
  ended?: string;
  /** `linked`: it stays on the other host. */
  added: { crawl: string; key: string; size: number; linked: boolean }[];
  /** Upstream files that earlier runs took. */
  held: number;
  passedOver: Offer["passedOver"];
  /** One without a crawl stopped the whole run. */
  failures: { crawl?: string; error: Message }[];
  notes: Message[];
}

/** A run as scripts and curators see it. */
export function runJson(run: Run) {
  return {
    ...run,
    passedOver: Object.fromEntries(run.passedOver.map(({ reason, crawls }) => [english(reason), crawls])),
    failures: run.failures.map((failure) => ({ ...failure, error: english(failure.error) })),
    notes: run.notes.map(english),
  };
}

type RunJson = ReturnType<typeof runJson>;

export interface Standing {
  /** In carrel.json. Null for one that was only run by hand. */
  name: string | null;
  lastRun: RunJson | null;
}

export function saveRun({ catalog }: Holdings, source: Source, run: Run): Promise<void> {
  return catalog.write(`imports/runs/${sourceId(source)}.json`, run);
}

/** Each source in carrel.json, and the last other run if it is recent: nothing would ever replace a trial's record. */
export async function sourceStandings(holdings: Holdings): Promise<Standing[]> {
  const { catalog, settings } = holdings;
  const configured = Object.entries(settings.sources).map(([name, source]) => ({
    name,
    id: sourceId(source),
  }));
  const others = (await catalog.names("imports/runs/")).filter((id) =>
    configured.every((one) => one.id !== id),
  );
  const all = await pMap(
    [...configured, ...others.map((id) => ({ name: null, id }))],
    async ({ name, id }) => {
      const run = await catalog.read<Run>(`imports/runs/${id}.json`);
      return { name, lastRun: run ? runJson(run) : null };
    },
    { concurrency: 16 },
  );
  const endOf = ({ lastRun }: Standing) => Date.parse(lastRun?.ended ?? "");
  const recent = all.splice(configured.length).filter((one) => Date.now() - endOf(one) < HAND_RUN_SHOWN_MS);
  return [...all, ...recent.sort((a, b) => endOf(b) - endOf(a)).slice(0, 1)];
}

/** Only a scheduled source counts: a mistyped command must not fail `status` for ever. */
export function isFailing({ name, lastRun }: Standing): boolean {
  return name !== null && Boolean(lastRun?.failures.length);
}

export function runLines({ added, held, passedOver, failures, notes }: RunJson, verb = "added"): string[] {
  return [
    `Files: ${added.length} ${verb}, ${held} taken before`,
    ...Object.entries(passedOver).map(([reason, crawls]) => `Crawls passed over, ${reason}: ${crawls}`),
    ...notes.map((note) => `note: ${note}`),
    ...failures.map(({ crawl, error }) => `failed: ${crawl ? `${crawl}: ` : ""}${error}`),
  ];
}

export function standingLines(standings: Standing[]): string[] {
  return standings.flatMap(({ name, lastRun }) => [
    `Source ${name ?? lastRun?.source}: ${lastRun ? `last run ${lastRun.ended}` : "never run"}`,
    ...(lastRun ? runLines(lastRun).map((line) => `  ${line}`) : []),
  ]);
}
