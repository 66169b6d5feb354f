import fc from "fast-check";
import { expect, it } from "vitest";
import { AWAITING_REVIEW, applyActions } from "../../shared/model/actions.ts";
import { compileScope, showsCrawl } from "../../shared/model/scope.ts";
import { barriersTo, holdersOf, passes, visibilityInWords } from "../../shared/model/visibility.ts";

const CRAWL = { id: "c1", collection: "a" };
const set = (collection, access, readers) => ({
  kind: "set-collection",
  collection,
  fields: { access, readers },
});
const hold = (heldBy) => ({ kind: "hold-crawl", crawl: "c1", heldBy });
const REMOVE = { kind: "remove-crawls", crawls: [{ crawl: "c1", key: "a/1.wacz" }] };
const RESTRICT = { kind: "add-restriction", restriction: "r1", rule: { crawl: "c1", reason: "asked" } };

it.each([
  [[set("a", "public")], "Everyone may see it."],
  [[], "Only staff and, on loopback, anyone may see it, as its collection is not yet published."],
  [[set("a", "private", "law")], "Only staff and members of law may see it, as its collection is private."],
  [[set("a", "public"), hold(AWAITING_REVIEW)], "Only staff may see it, as it is new and waits for review."],
  [
    [set("a", "public"), set("b", "private"), hold("b"), RESTRICT],
    "Only staff may see it, as its bytes came from b, a collection that is not public, and restriction r1 withdraws it.",
  ],
  [[set("a", "public"), set("b", "public"), hold("b")], "Everyone may see it."],
  [[set("a", "public"), REMOVE], "Nobody may see it, as it was removed."],
])("says who may see a crawl, and why: %#", (actions, words) => {
  expect(visibilityInWords(barriersTo(applyActions(actions), CRAWL))).toBe(words);
});

it("counts a hold only while the collection behind it is closed", () => {
  const holders = (access) => holdersOf(applyActions([hold("b"), set("b", access)]), "c1");
  expect(["private", "unpublished", "public"].map(holders)).toEqual([["b"], ["b"], []]);
});

it("gives every reader a scope that agrees with the barriers", () => {
  const collection = fc.constantFrom("a", "b");
  const access = fc.constantFrom("public", "private", "unpublished");
  const action = fc.oneof(
    fc.tuple(collection, access, fc.constantFrom(undefined, "law", "art")).map((values) => set(...values)),
    fc.constantFrom(
      ...[hold("b"), hold(AWAITING_REVIEW), { kind: "release-crawl", crawl: "c1" }],
      ...[REMOVE, { kind: "revive-crawl", crawl: "c1" }],
      ...[RESTRICT, { kind: "lift-restriction", restriction: "r1" }],
    ),
  );
  const reader = fc.tuple(fc.constantFrom("public", "loopback"), fc.subarray(["law", "art"]));
  const agrees = fc.property(fc.array(action, { maxLength: 8 }), reader, (actions, [audience, groups]) => {
    const curation = applyActions(actions);
    const mayPass = barriersTo(curation, CRAWL).every((barrier) => passes(barrier, audience, groups));
    expect(showsCrawl(compileScope(curation, audience, groups), CRAWL)).toBe(mayPass);
  });
  fc.assert(agrees, { seed: 2026, numRuns: 1000 });
});
