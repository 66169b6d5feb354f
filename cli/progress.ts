import { SingleBar } from "cli-progress";
import { log, printable } from "./output.ts";

const LINE_EVERY_MS = 5000;

/** A bar on a terminal. Elsewhere, a line for each new step, and now and then within a long one. */
export class Progress {
  #bar?: SingleBar;
  #last = { step: "", at: 0 };

  show(step: string, fraction = 0): void {
    if (!process.stderr.isTTY) {
      if (step === this.#last.step && Date.now() - this.#last.at < LINE_EVERY_MS) return;
      this.#last = { step, at: Date.now() };
      log(fraction > 0 ? `${step}: ${Math.floor(fraction * 100)}%` : step);
      return;
    }
    const payload = { step: printable(step) };
    if (!this.#bar) {
      // `linewrap: true` cuts a long line, where the default would change the terminal's own setting.
      const format = "[{bar}] {percentage}% {step}";
      this.#bar = new SingleBar({
        format,
        barsize: 24,
        clearOnComplete: true,
        linewrap: true,
        forceRedraw: true,
      });
      this.#bar.start(1, 0, payload);
    }
    this.#bar.update(fraction, payload);
  }

  stop(): void {
    this.#bar?.stop();
    this.#bar = undefined;
  }
}
