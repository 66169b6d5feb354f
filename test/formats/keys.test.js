import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { compactTime, parseTime } from "../../shared/formats/timestamp.ts";
import { keyRanges, urlKey } from "../../shared/formats/url-key.ts";
import { forAll } from "../support/property.js";

describe("a URL's key", () => {
  it.each([
    [
      "com,example)/",
      [
        "example.com",
        "https://WWW.Example.com./",
        "http://user@www2.example.com:80/#top",
        "<http://example.com>",
      ],
    ],
    ["com,example)/a/b", ["example.com/a/b/", "http://example.com/A//b", "example.com/%61/./b?"]],
    [
      "com,example)/caf%c3%a9?a=1&q=a%26b",
      ["example.com/café?q=a%26b&a=1", "example.com/caf%C3%A9?a=1&q=a%26b"],
    ],
    ["localhost:8080)/", ["localhost:8080", "http://localhost:8080/"]],
    ["example,xn--bcher-kva)/", ["bücher.example"]],
    ["urn:text:https://example.com/a/", ["urn:text:https://Example.com/A/"]],
  ])("is %s for every spelling", (key, spellings) => {
    expect(spellings.map((url) => urlKey(url))).toEqual(spellings.map(() => key));
  });

  it("is printable ASCII for any text, and lies in each of its own ranges", () =>
    forAll(fc.oneof(fc.string({ unit: "binary" }), fc.webUrl({ withQueryParameters: true })), async (url) => {
      const key = urlKey(url);
      expect(key).toMatch(/^[!-~]*$/);
      for (const match of ["exact", "prefix", "host", "domain"]) {
        expect(keyRanges(url, match).some(({ from, to }) => from <= key && key < to)).toBe(true);
      }
    }));

  it.each([
    [
      "example.com/a/",
      "prefix",
      ["example.com/a/", "example.com/a/b", "example.com/a/?q"],
      ["example.com/about"],
    ],
    ["example.com/a", "host", ["www.example.com/z"], ["sub.example.com", "example.com:81"]],
    ["example.com", "domain", ["a.b.example.com/z", "example.com:81"], ["examples.com", "example-a.com"]],
  ])("%s as a %s covers what it should", (url, match, inside, outside) => {
    const covered = (other) =>
      keyRanges(url, match).some(({ from, to }) => from <= urlKey(other) && urlKey(other) < to);
    expect([...inside, ...outside].filter(covered)).toEqual(inside);
  });
});

describe("a time", () => {
  it("reads back from ISO 8601 and from digits", () =>
    forAll(fc.date({ min: new Date("1990"), max: new Date("2100"), noInvalidDate: true }), async (date) => {
      const timestamp = date.toISOString();
      expect([parseTime(timestamp), parseTime(compactTime(timestamp))]).toEqual(
        Array(2).fill({ timestamp, valid: true }),
      );
    }));

  it.each([
    ["2025-04-23T13:34:01.126384936+01:00", "2025-04-23T12:34:01.126Z", true],
    ["2021-04-17 15:11:02", "2021-04-17T15:11:02.000Z", true],
    ["2021", "2021-01-01T00:00:00.000Z", true],
    ["20230230120000", "2023-02-01T00:00:00.000Z", false],
    ["yesterday", "1970-01-01T00:00:00.000Z", false],
  ])("%s is %s", (written, timestamp, valid) => {
    expect(parseTime(written)).toEqual({ timestamp, valid });
  });
});
