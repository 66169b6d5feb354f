import type { ValueCount } from "../../search/results.ts";
import { type SearchState, searchPath, withFilter } from "../../web/search-state.ts";
import { counted, month } from "../../web/wording.ts";

/** Past this many years, those without captures are left out, so that one wild date cannot flatten the rest. */
const MOST_YEARS = 40;

/** Bars by year, or by month once the results lie within one year. */
export function Timeline({ state, months }: { state: SearchState; months: ValueCount[] }) {
  const years = [...new Set(months.map(({ value }) => Number(value.slice(0, 4))))];
  const [first] = years;
  if (first === undefined) return null;
  const length = (years.at(-1) ?? first) - first + 1;
  const unit = length === 1 ? "month" : "year";
  const periods =
    unit === "month"
      ? Array.from({ length: 12 }, (_, i) => `${first}-${String(i + 1).padStart(2, "0")}`)
      : (length > MOST_YEARS ? years : Array.from({ length }, (_, i) => first + i)).map(String);
  const bars = periods.map((period) => ({
    period,
    count: months.reduce((sum, { value, count }) => sum + (value.startsWith(period) ? count : 0), 0),
  }));
  const tallest = Math.max(...bars.map(({ count }) => count));
  return (
    <nav class="timeline" aria-label={`Captures by ${unit}`}>
      <ol>
        {bars.map(({ period, count }) => {
          if (count === 0) return <li aria-hidden="true" />;
          const label = `${month(period)}: ${counted(count, "capture")}`;
          const height = Math.max(6, Math.round((100 * count) / tallest));
          return (
            <li>
              <a href={searchPath(withFilter(state, unit, [period]))} rel="nofollow" title={label}>
                <span class="unseen">{label}</span>
                {/* The policy allows no inline styles, so the height is an attribute. */}
                <svg viewBox="0 0 1 100" preserveAspectRatio="none" aria-hidden="true">
                  <rect y={100 - height} width="1" height={height} />
                </svg>
              </a>
            </li>
          );
        })}
      </ol>
      <p aria-hidden="true">
        <span>{month(periods[0] ?? "")}</span>
        <span>{month(periods.at(-1) ?? "")}</span>
      </p>
    </nav>
  );
}
