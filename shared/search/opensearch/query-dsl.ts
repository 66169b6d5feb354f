import { type Condition, WORD_WEIGHTS, type Words, wantedWords } from "../conditions.ts";

function wordsQuery({ tokens, prefix, fields }: Words): object {
  const should = fields.map((field) => {
    const boost = WORD_WEIGHTS[field];
    if (tokens.length > 1) return { match_phrase: { [field]: { query: tokens.join(" "), boost } } };
    return { [prefix ? "prefix" : "term"]: { [field]: { value: tokens[0], boost } } };
  });
  return { bool: { should } };
}

/** Only words add to the score. */
export function queryOf(condition: Condition): object {
  const scores = (part: Condition) => wantedWords(part).length > 0;
  switch (condition.kind) {
    case "words":
      return wordsQuery(condition);
    case "is":
      return { terms: { [condition.column]: condition.values, boost: 0 } };
    case "range":
      return { range: { [condition.column]: { gte: condition.from, lt: condition.to, boost: 0 } } };
    case "not":
      return { bool: { must_not: queryOf(condition.of), boost: 0 } };
    case "any":
      return condition.of.length > 0 ? { bool: { should: condition.of.map(queryOf) } } : { match_none: {} };
    case "all": {
      const { of } = condition;
      return {
        bool: {
          must: of.filter(scores).map(queryOf),
          filter: of.filter((part) => !scores(part) && part.kind !== "not").map(queryOf),
          must_not: of.flatMap((part) => (!scores(part) && part.kind === "not" ? queryOf(part.of) : [])),
        },
      };
    }
  }
}
