import { SingleBar } from "cli-progress";
import { log, printable } from "./output.ts";

const LINE_EVERY_MS = 5000;
const FORMAT = "[{bar}] {percentage}% {step}";
/** `linewrap: true` cuts a long line, where the default would change the terminal's own setting. */
const BAR = { format: FORMAT, barsize: 24, clearOnComplete: true, linewrap: true, forceRedraw: true };

let bar: SingleBar | undefined;
let lastLine: { step: string; at: number } | undefined;

/** Draws a bar on a terminal. Elsewhere, logs a line for each new step, and now and then within a long one. */
export function showProgress(step: string, fraction = 0): void {
  if (process.stderr.isTTY) {
    const payload = { step: printable(step) };
    if (!bar) {
      bar = new SingleBar(BAR);
      bar.start(1, 0, payload);
    }
    bar.update(fraction, payload);
  } else if (step !== lastLine?.step || Date.now() - lastLine.at >= LINE_EVERY_MS) {
    lastLine = { step, at: Date.now() };
    log(fraction > 0 ? `${step}: ${Math.floor(fraction * 100)}%` : step);
  }
}

export function stopProgress(): void {
  bar?.stop();
  bar = undefined;
  lastLine = undefined;
}
