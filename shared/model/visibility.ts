import { type Access, AWAITING_REVIEW, type Curation } from "./actions.ts";
import { inForce } from "./withdrawn.ts";

/** One thing that keeps a crawl from the public. Members of `readers`, if it names a group, are let past it. */
export type Barrier = { readers?: string } & (
  | { code: "private" | "unpublished" }
  | { code: "held"; by: string }
  | { code: "restricted"; restriction: string }
  | { code: "removed" }
);

/** The barriers between a crawl and the public. Staff pass them all, and anyone else as `passes` says. */
export function barriersTo(curation: Curation, crawl: { id: string; collection: string }): Barrier[] {
  const rules = inForce(curation).filter(({ crawls }) => crawls.includes(crawl.id));
  return [
    ...collectionBarriers(curation, crawl.collection),
    ...holdBarriers(curation, crawl.id),
    ...rules.map(({ id }): Barrier => ({ code: "restricted", restriction: id })),
    ...(curation.removals.has(crawl.id) ? [{ code: "removed" } as const] : []),
  ];
}

type Visitor = "public" | "loopback";

/** A portal that only its own machine can reach shows what is not yet published. */
export function passes(barrier: Barrier, audience: Visitor, groups: readonly string[]): boolean {
  if (barrier.code === "unpublished") return audience === "loopback";
  return barrier.readers !== undefined && groups.includes(barrier.readers);
}

export function accessOf({ collections }: Curation, collection: string): Access {
  return collections.get(collection)?.access ?? "unpublished";
}

export function collectionBarriers(curation: Curation, collection: string): Barrier[] {
  const code = accessOf(curation, collection);
  return code === "public" ? [] : [{ code, readers: readersOf(curation, collection) }];
}

/** A hold lapses while the collection that the crawl came from is public. That collection's readers pass it. */
export function holdBarriers(curation: Curation, crawl: string): (Barrier & { code: "held" })[] {
  return (curation.holds.get(crawl) ?? [])
    .filter((by) => accessOf(curation, by) !== "public")
    .map((by) => ({ code: "held", by, readers: readersOf(curation, by) }));
}

/** Those whose holds bind a crawl now: private collections, and `AWAITING_REVIEW`. */
export function holdersOf(curation: Curation, crawl: string): string[] {
  return holdBarriers(curation, crawl).map(({ by }) => by);
}

function readersOf({ collections }: Curation, collection: string): string | undefined {
  const { access, readers } = collections.get(collection) ?? {};
  return access === "private" && readers ? readers : undefined;
}

/** Who may see a crawl and why, in one sentence for staff. */
export function visibilityInWords(barriers: Barrier[]): string {
  if (barriers.length === 0) return "Everyone may see it.";
  const removal = barriers.find(({ code }) => code === "removed");
  if (removal) return `Nobody may see it, as ${reasonOf(removal)}.`;
  const groups = [...new Set(barriers.flatMap(({ readers }) => readers ?? []))];
  const passing = (audience: Visitor) => barriers.every((one) => passes(one, audience, groups));
  const members = `members of ${groups.join(" and ")}`;
  const others = passing("public")
    ? ` and ${members}`
    : passing("loopback")
      ? ` and, on loopback, ${groups.length > 0 ? members : "anyone"}`
      : "";
  return `Only staff${others} may see it, as ${barriers.map(reasonOf).join(", and ")}.`;
}

function reasonOf(barrier: Barrier): string {
  switch (barrier.code) {
    case "private":
      return "its collection is private";
    case "unpublished":
      return "its collection is not yet published";
    case "held":
      return barrier.by === AWAITING_REVIEW
        ? "it is new and waits for review"
        : `its bytes came from ${barrier.by}, a collection that is not public`;
    case "restricted":
      return `restriction ${barrier.restriction} withdraws it`;
    case "removed":
      return "it was removed";
  }
}
