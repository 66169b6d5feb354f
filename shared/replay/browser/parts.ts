import { distance, howFar } from "../../formats/time-distance.ts";
import type { PageResource } from "../../model/replay-protocol.ts";

const MOST_LISTED = 200;
const LONGEST_SHOWN = 300;
const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });

function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Fills "About this capture" with what the page took from other dates, and what it asked for in vain. */
export function showParts(reported: PageResource[], pageTime: string): void {
  const parts = reported.filter((part) => typeof part?.url === "string");
  const lacking = parts.filter(({ timestamp }) => timestamp === undefined);
  const failed = parts.filter(({ status }) => Number(status) >= 400);
  const borrowed = parts
    .filter((part) => !failed.includes(part))
    .flatMap(({ url, timestamp }) =>
      typeof timestamp === "string" && !Number.isNaN(Date.parse(timestamp)) ? { url, timestamp } : [],
    )
    .filter(({ timestamp }) => timestamp.slice(0, 10) !== pageTime.slice(0, 10))
    .sort((a, b) => distance(b.timestamp, pageTime) - distance(a.timestamp, pageTime));

  const list = (heading: string, items: PageResource[]) => {
    const rows = items.slice(0, MOST_LISTED).map(({ url, timestamp, status }) => {
      const note = status
        ? `Status ${Number(status)}`
        : timestamp && `${days.format(new Date(timestamp))}, ${howFar(timestamp, pageTime)}`;
      return element("li", element("bdi", url.slice(0, LONGEST_SHOWN)), note ? element("span", note) : "");
    });
    return items.length > 0 ? [element("h2", `${heading} (${items.length})`), element("ul", ...rows)] : [];
  };
  const sameDay = parts.length - lacking.length - failed.length - borrowed.length;
  const summary =
    parts.length === 0
      ? "This page has asked for no images, styles or scripts."
      : `Of ${parts.length} ${parts.length === 1 ? "resource" : "resources"} that this page has asked for, ${sameDay} ${sameDay === 1 ? "was" : "were"} captured on the same day.`;
  document
    .getElementById("parts")
    ?.replaceChildren(
      element("p", summary),
      ...list("From other dates", borrowed),
      ...list("Captured as errors", failed),
      ...list("Not captured", lacking),
    );
}
