import { expect, it } from "vitest";
import { difference } from "../../shared/text/difference.ts";

const changes = (before, after) =>
  difference(before, after)
    .stretches.filter(({ kind }) => kind !== "same")
    .map(({ kind, text }) => [kind, text.trim()]);
const lines = (word, count, width) =>
  Array.from({ length: count }, (_, i) => `${word}${i} `.repeat(width).trim()).join("\n");

it("sees no change in text that is only broken into other lines", () => {
  expect(changes("one two\nthree", "one\ntwo three")).toEqual([]);
});

it("finds one changed letter in a script without spaces", () => {
  expect(changes("図書館は月曜日に開く", "図書館は金曜日に開く")).toEqual([
    ["removed", "月"],
    ["added", "金"],
  ]);
});

it.each([
  ["line", 100, 20],
  ["none", 2000, 1],
])("loses no text when so much differs that it compares by %s", (by, count, width) => {
  const [before, after] = [lines("old", count, width), lines("new", count, width)];
  expect(difference(before, after).by).toBe(by);
  expect(changes(before, after)).toEqual([
    ["removed", before],
    ["added", after],
  ]);
});
