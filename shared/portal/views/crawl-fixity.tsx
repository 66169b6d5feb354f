import { english } from "../../base/messages.ts";
import { historyOf } from "../../fixity/report.ts";
import { dueAt } from "../../fixity/schedule.ts";
import {
  damageLine,
  eventDetails,
  eventName,
  notesOf,
  PACKAGE_VERDICTS,
  RESULTS,
  signatureMeaning,
} from "../../fixity/wording.ts";
import type { Crawl } from "../../model/crawl.ts";
import {
  arrivalOf,
  baselineOf,
  type FixityEvent,
  fixityOf,
  isCheck,
  resultOf,
  type Signature,
} from "../../model/fixity-event.ts";
import { useSite } from "../../web/layout.tsx";
import { Part, Term } from "../../web/parts.tsx";
import { counted, day, moment } from "../../web/wording.ts";
import { fixityReportPath } from "../routes/fixity.ts";

const MOST_EVENTS = 50;
const VERDICTS = {
  unsigned: "Not signed",
  valid: "Valid",
  untrusted: "Intact, but not trusted",
  broken: "Broken",
};

/** The crawl page's sections on fixity and on the signature. */
export async function CrawlFixity({ crawl }: { crawl: Crawl }) {
  const { holdings, audience } = useSite();
  const { events } = await historyOf(holdings.catalog, crawl, crawl.withheld ? "public" : audience);
  const fixity = fixityOf(events);
  const result = resultOf({ ...crawl, fixity });
  const baseline = baselineOf(events);
  const arrival = arrivalOf(events)?.found;
  const due = new Date(dueAt({ ...crawl, fixity }, holdings.settings)).toISOString();
  return (
    <>
      <Part
        id="fixity"
        title="Fixity"
        note="Whether the file is still, byte for byte, the one that was deposited."
      >
        {!result && <p>The file has not been checked yet.</p>}
        {result && (
          <dl class="facts">
            <Term name="Result">
              <strong>{result}</strong>. {RESULTS[result]}
              {fixity?.damagedRecords && " An audit of every record found some that are damaged."}
            </Term>
            {fixity?.checked && (
              <Term name="Last checked">
                {moment(fixity.checked)}. The next check is due by {day(due)}.
              </Term>
            )}
            {baseline && (
              <Term name="Baseline SHA-256">
                <code>{baseline.found.sha256}</code> <span class="source">{day(baseline.at)}</span>
                {arrival && arrival.sha256 !== baseline.found.sha256 && (
                  <p>The file changed after it arrived, and a curator accepted the change.</p>
                )}
              </Term>
            )}
            {arrival && (
              <Term name="On arrival">
                {PACKAGE_VERDICTS[arrival.package]}
                {fixity?.accepted &&
                  arrival.sha256 === baseline?.found.sha256 &&
                  " A curator has accepted it as it is."}
                {paragraphs([...arrival.faults.map(damageLine), ...arrival.notes.map(english)])}
              </Term>
            )}
          </dl>
        )}
        {events.length > 0 && <History events={events} open={result !== "OK"} />}
        <p>
          The whole collection’s record: <a href={fixityReportPath(crawl.collection, "csv")}>CSV</a>,{" "}
          <a href={fixityReportPath(crawl.collection, "xml")}>PREMIS XML</a>
        </p>
      </Part>
      {fixity?.signature && <SignaturePart signature={fixity.signature} />}
    </>
  );
}

function History({ events, open }: { events: FixityEvent[]; open: boolean }) {
  const shown = events.slice(-MOST_EVENTS).reverse();
  return (
    <details open={open}>
      <summary>
        History: {shown.length < events.length && `the last ${shown.length} of `}
        {counted(events.length, "event")}
      </summary>
      <ul class="rows">
        {shown.map((event) => (
          <li>
            {eventName(event)}
            {isCheck(event) && `: ${event.result}`}
            <div class="meta">
              <time datetime={event.at}>{moment(event.at)}</time>
            </div>
            {paragraphs(event.type === "baseline" ? notesOf(event) : eventDetails(event))}
          </li>
        ))}
      </ul>
    </details>
  );
}

function SignaturePart({ signature }: { signature: Signature }) {
  return (
    <Part id="signature" title="Signature" note="What the file’s own signature proves, and what it does not.">
      <p>
        <strong>{VERDICTS[signature.verdict]}</strong>
      </p>
      {paragraphs([...signatureMeaning(signature), ...signature.notes.map(english)])}
    </Part>
  );
}

function paragraphs(lines: string[]) {
  return lines.map((line) => (
    <p>
      <bdi>{line}</bdi>
    </p>
  ));
}
