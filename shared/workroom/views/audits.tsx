import { isOverdue } from "../../fixity/schedule.ts";
import { headline, problemOf } from "../../fixity/summary.ts";
import type { AuditSummary } from "../../model/audit-summary.ts";
import type { Crawl } from "../../model/crawl.ts";
import { useSite } from "../../web/layout.tsx";
import { Part, Url } from "../../web/parts.tsx";
import { moment } from "../../web/wording.ts";
import { CrawlRows } from "./crawl-rows.tsx";
import { WorkroomPage } from "./parts.tsx";

const MOST_KEYS = 50;

export function Audits({ crawls, last }: { crawls: Crawl[]; last?: AuditSummary }) {
  const { settings } = useSite().holdings;
  const overdue = crawls.filter((crawl) => isOverdue(crawl, settings));
  return (
    <WorkroomPage title="Audits">
      <Part title="Failing" note="Open one to see what changed, and to accept it if it was meant.">
        <CrawlRows crawls={crawls.filter(problemOf)} none="No audit is failing." />
      </Part>
      <Part title="Overdue" note={`Every file is read again within ${settings.auditDays} days.`}>
        <CrawlRows crawls={overdue} none="No audit is overdue." />
      </Part>
      <Part title="Last scheduled run" note="It runs once a day.">
        <p>{last ? `${moment(last.at)}. ${headline(last)}.` : "There has been none yet."}</p>
        {last?.uncatalogued.slice(0, MOST_KEYS).map((key) => (
          <p>
            Not in the catalog: <Url url={key} />
          </p>
        ))}
      </Part>
    </WorkroomPage>
  );
}
