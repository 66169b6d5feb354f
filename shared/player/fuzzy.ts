// SPDX-License-Identifier: AGPL-3.0-or-later
import { FuzzyMatcher } from "@webrecorder/wabac/swlib";
import type { Answer, Lacking, Question } from "../model/replay-protocol.ts";
import { ask } from "./lookups.ts";

const matcher = new FuzzyMatcher();

/** The capture of the URL or, failing that, of the one that wabac's rules take for the same request. */
export async function askFuzzily(question: Question): Promise<Answer> {
  const answer = await ask({ ...question, like: patternFor(question.url) });
  const url = "lack" in answer && answer.similar && closest(question, answer.similar);
  return url ? ask({ ...question, url }) : answer;
}

function patternFor(url: string): string | undefined {
  const { rule, prefix, fuzzyCanonUrl } = matcher.getRuleFor(url);
  if (!rule && !url.includes("?")) return undefined;
  // These rules are for video that comes from any host of a network.
  if (fuzzyCanonUrl !== url && /akamaized\.net|googlevideo\.com/.test(new URL(url).hostname))
    return `*.${new URL(url).hostname.split(".").slice(-2).join(".")}`;
  if (prefix.endsWith("?")) return prefix;
  return rule?.split ? `${prefix}*` : `${prefix}?`;
}

function closest({ url, link }: Question, similar: NonNullable<Lacking["similar"]>): string | undefined {
  const { rule, prefix, fuzzyCanonUrl } = matcher.getRuleFor(url);
  const essence = (one: string) => {
    const canonical = matcher.getRuleFor(one).fuzzyCanonUrl;
    const { match, replace } = rule ?? {};
    const plain =
      canonical === one && match && replace !== undefined ? one.replace(match, replace) : canonical;
    const [path, ...query] = plain.replace(/^https?:/, "").split(/[?&]/);
    return [path, ...query.filter(Boolean).sort()].join("&");
  };
  const same = rule && similar.find((one) => essence(one.url) === essence(url) && (one.status ?? 200) < 400);
  // `?id=5` for `?id=6` may do for a tracker, but as a page it would be the wrong one.
  const isPage = link && !url.includes("__wb_method=");
  if (isPage) return same?.url;
  if (same && fuzzyCanonUrl !== url) return same.url;
  const pathOf = (one: string) => one.replace(/^.*?\/\/[^/]*|\?.*/gs, "");
  const comparable = similar.filter((one) =>
    prefix.endsWith("?")
      ? pathOf(one.url).toLowerCase() === pathOf(url).toLowerCase() && (rule || one.url.includes("?"))
      : one.url.startsWith(prefix),
  );
  return matcher.fuzzyCompareUrls(url, comparable, rule)?.url;
}
