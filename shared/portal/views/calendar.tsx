import { capturePath } from "../../model/addresses.ts";
import { counted, day, month } from "../../web/wording.ts";
import type { Version } from "../changes.ts";

const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

export const isChanged = ({ change }: Version) => change === "text" || change === "bytes";
export const anchorOf = ({ capture }: Version) => `capture-${capture.id}`;

/** The months in which there are captures. `versions` are latest first. */
export function Calendar({ versions }: { versions: Version[] }) {
  const months = new Set(versions.map(({ capture }) => capture.timestamp.slice(0, 7)));
  return (
    <div class="calendar">
      {[...months].reverse().map((name) => (
        <Month name={name} versions={versions.filter(({ capture }) => capture.timestamp.startsWith(name))} />
      ))}
    </div>
  );
}

function Month({ name, versions }: { name: string; versions: Version[] }) {
  const start = new Date(name);
  const blanks = (start.getUTCDay() + 6) % 7;
  const length = new Date(Date.UTC(start.getUTCFullYear(), start.getUTCMonth() + 1, 0)).getUTCDate();
  const cell = (date: number) => {
    if (date < 1 || date > length) return <td />;
    const own = versions.filter(({ capture }) => Number(capture.timestamp.slice(8, 10)) === date);
    return <td>{own[0] ? <Day date={date} latest={own[0]} versions={own} /> : date}</td>;
  };
  return (
    <table>
      <caption>{month(name)}</caption>
      <thead>
        <tr>
          {WEEKDAYS.map((weekday) => (
            <th scope="col" abbr={weekday}>
              {weekday[0]}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {Array.from({ length: Math.ceil((blanks + length) / 7) }, (_, week) => (
          <tr>{WEEKDAYS.map((_, i) => cell(week * 7 + i + 1 - blanks))}</tr>
        ))}
      </tbody>
    </table>
  );
}

/** A day with several captures leads to their rows in the list. */
function Day({ date, latest, versions }: { date: number; latest: Version; versions: Version[] }) {
  const changed = versions.some(isChanged);
  const label = `${day(latest.capture.timestamp)}: ${counted(versions.length, "capture")}${changed ? ", changed" : ""}`;
  const href = versions.length > 1 ? `#${anchorOf(latest)}` : capturePath(latest.capture);
  return (
    <a class={changed ? "day changed" : "day"} href={href} aria-label={label} title={label}>
      {date}
    </a>
  );
}
