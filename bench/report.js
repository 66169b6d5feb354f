import { availableParallelism, cpus, totalmem } from "node:os";

export const count = (value) => value.toLocaleString("en", { maximumFractionDigits: 0 });
export const amount = (value) => (value >= 100 ? count(value) : value.toPrecision(3));

const line = (cells) => `| ${cells.join(" | ")} |`;
const table = (head, rows) =>
  rows.length === 0 ? [] : ["", ...[head, head.map(() => "---"), ...rows].map(line)];

/** Gathers what the rows find, as Markdown. */
export class Report {
  #ratios = [];
  #figures = [];

  /** `must` and `aim` are the most that `ours / theirs` should be, or with `atLeast`, the least. */
  ratio(work, { ours, theirs, unit, against, must, aim, atLeast }) {
    const ratio = ours / theirs;
    const reaches = (target) => (atLeast ? ratio >= target : ratio <= target);
    this.#ratios.push([
      work,
      `${amount(ours)} ${unit}`,
      `${against}: ${amount(theirs)} ${unit}`,
      `**${ratio.toFixed(2)}**`,
      ...[must, aim].map((target) =>
        target ? `${atLeast ? "≥" : "≤"} ${target}, ${reaches(target) ? "met" : "missed"}` : "",
      ),
    ]);
  }

  figure(name, value) {
    this.#figures.push([name, value]);
  }

  add(other) {
    this.#ratios.push(...other.#ratios);
    this.#figures.push(...other.#figures);
  }

  lines() {
    return [...this.#ratios, ...this.#figures].map(line).join("\n");
  }

  markdown(runs) {
    const machine = `${availableParallelism()} cores (${cpus()[0]?.model}), ${count(totalmem() / 2 ** 30)} GiB`;
    return [
      `${runs === 1 ? "One run" : `Medians of ${runs} runs`} on ${machine}, Node ${process.versions.node}.`,
      ...table(["Work", "Carrel", "Compared with", "Ratio", "Must reach", "Aim"], this.#ratios),
      ...table(["Figure", "Measured"], this.#figures),
    ].join("\n");
  }
}
