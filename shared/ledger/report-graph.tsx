import type { Entry, Link } from "./entry.ts";
import { linkWords } from "./wording.ts";

const ROW = 30;
const SPINE = 70;
const WIDTH = 540;

const outward = ({ links }: Entry) => links.filter(({ direction }) => direction === "out");

/** The entries that links join, group by group. */
export function groupsOf(entries: readonly Entry[]): Entry[][] {
  const waiting = new Map(
    entries.filter(({ links }) => links.length > 0).map((entry) => [entry.number, entry]),
  );
  const groups: Entry[][] = [];
  for (const first of waiting.values()) {
    const group = [first];
    waiting.delete(first.number);
    for (const { links } of group) {
      for (const { number } of links) {
        const other = waiting.get(number ?? 0);
        if (other && waiting.delete(other.number)) group.push(other);
      }
    }
    groups.push(group.sort((a, b) => a.number - b.number));
  }
  return groups;
}

function strokeOf({ kind, basis, found }: Link): string {
  if (!found || basis === "uri-text") return "weak";
  return kind === "concurrent-to" ? "concurrent" : "refers";
}

export function Arrowheads() {
  return (
    <svg width="0" height="0" aria-hidden="true">
      {["concurrent", "refers", "weak"].map((name) => (
        <marker
          id={name}
          class={name}
          viewBox="0 0 8 8"
          refX="7"
          refY="4"
          markerWidth="5"
          markerHeight="5"
          orient="auto"
        >
          <path d="M0 0L8 4L0 8z" />
        </marker>
      ))}
    </svg>
  );
}

/** Records from top to bottom, with an arrow for each link. One that leaves the group ends at the margin. */
export function Group({ entries }: { entries: Entry[] }) {
  const heights = new Map(entries.map(({ number }, i) => [number, (i + 0.5) * ROW]));
  const curve = (from: number, to: number | undefined) => {
    if (to === undefined) return `M${SPINE - 7} ${from}H8`;
    const bulge = SPINE - Math.min(SPINE + 10, 26 + 2.5 * Math.sqrt(Math.abs(to - from)));
    return `M${SPINE - 7} ${from}C${bulge} ${from} ${bulge} ${to} ${SPINE - 8} ${to}`;
  };
  return (
    <figure>
      <figcaption>{entries.find(({ target_uri }) => target_uri)?.target_uri ?? "No target URI"}</figcaption>
      <svg width={WIDTH} height={entries.length * ROW}>
        <title>Linked records</title>
        {entries.map((entry) => {
          const y = heights.get(entry.number) ?? 0;
          const stops = entry.findings.some(({ severity }) => severity === "stop");
          return (
            <g>
              {outward(entry).map((link) => (
                <path
                  class={`edge ${strokeOf(link)}`}
                  d={curve(y, heights.get(link.number ?? 0))}
                  marker-end={`url(#${strokeOf(link)})`}
                />
              ))}
              <circle class={stops ? "stop" : undefined} cx={SPINE} cy={y} r="5" />
              <text x={SPINE + 14} y={y + 5}>
                <a href={`#r${entry.number}`}>
                  {entry.number} {entry.type ?? "no type"}
                </a>
                {stops && <tspan class="stop"> stop</tspan>}
                <tspan class="muted" dx="8">
                  {outward(entry).map(linkWords).join("; ")}
                </tspan>
              </text>
            </g>
          );
        })}
      </svg>
    </figure>
  );
}
