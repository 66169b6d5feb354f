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
      <section class="part" id="fixity">
        <header>
          <h2>Fixity</h2>
          <p>Whether the file is still, byte for byte, the one that was deposited.</p>
        </header>
        <div>
          {!result && <p>The file has not been checked yet.</p>}
          {result && (
            <dl class="facts">
              <div>
                <dt>Result</dt>
                <dd>
                  <strong>{result}</strong>. {RESULTS[result]}
                  {fixity?.damagedRecords && " An audit of every record found some that are damaged."}
                </dd>
              </div>
              {fixity?.checked && (
                <div>
                  <dt>Last checked</dt>
                  <dd>
                    {moment(fixity.checked)}. The next check is due by {day(due)}.
                  </dd>
                </div>
              )}
              {baseline && (
                <div>
                  <dt>Baseline SHA-256</dt>
                  <dd>
                    <code>{baseline.found.sha256}</code> <span class="source">{day(baseline.at)}</span>
                    {arrival && arrival.sha256 !== baseline.found.sha256 && (
                      <p>The file changed after it arrived, and a curator accepted the change.</p>
                    )}
                  </dd>
                </div>
              )}
              {arrival && (
                <div>
                  <dt>On arrival</dt>
                  <dd>
                    {PACKAGE_VERDICTS[arrival.package]}
                    {fixity?.accepted &&
                      arrival.sha256 === baseline?.found.sha256 &&
                      " A curator has accepted it as it is."}
                    <Lines of={[...arrival.faults.map(damageLine), ...arrival.notes.map(english)]} />
                  </dd>
                </div>
              )}
            </dl>
          )}
          {events.length > 0 && <History events={events} open={result !== "OK"} />}
          <p>
            The whole collection’s record: <a href={fixityReportPath(crawl.collection, "csv")}>CSV</a>,{" "}
            <a href={fixityReportPath(crawl.collection, "xml")}>PREMIS XML</a>
          </p>
        </div>
      </section>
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
            <Lines of={event.type === "baseline" ? notesOf(event) : eventDetails(event)} />
          </li>
        ))}
      </ul>
    </details>
  );
}

function SignaturePart({ signature }: { signature: Signature }) {
  return (
    <section class="part" id="signature">
      <header>
        <h2>Signature</h2>
        <p>What the file’s own signature proves, and what it does not.</p>
      </header>
      <div>
        <p>
          <strong>{VERDICTS[signature.verdict]}</strong>
        </p>
        <Lines of={[...signatureMeaning(signature), ...signature.notes.map(english)]} />
      </div>
    </section>
  );
}

function Lines({ of }: { of: string[] }) {
  return (
    <>
      {of.map((line) => (
        <p>
          <bdi>{line}</bdi>
        </p>
      ))}
    </>
  );
}
