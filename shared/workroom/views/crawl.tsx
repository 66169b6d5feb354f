import { AWAITING_REVIEW } from "../../model/actions.ts";
import { crawlPath } from "../../model/addresses.ts";
import { fileNameOf } from "../../model/crawl.ts";
import { problemWith } from "../../model/fixity-event.ts";
import { CrawlFixity } from "../../portal/views/crawl-fixity.tsx";
import { ReceiptTables } from "../../portal/views/receipt.tsx";
import { CrawlThumbnail } from "../../portal/views/thumbnail.tsx";
import { useSite } from "../../web/layout.tsx";
import { Part, useCollection } from "../../web/parts.tsx";
import { collectionDesk, crawlDesk } from "../context.ts";
import type { Watched } from "../holdings.ts";
import { CrawlSummary } from "./crawl-rows.tsx";
import { Desk, Field, Form, Live, PinControls, Tick } from "./desk.tsx";
import { CrawlDownload } from "./downloads.tsx";

export function CrawlDesk({ crawl, busy }: { crawl: Watched; busy: boolean }) {
  const { id, collection, receipt, warnings, fixity } = crawl;
  const { crawls, holds } = useSite().curation;
  const { note, thumbnail } = crawls.get(id) ?? {};
  const kind = (
    <>
      Crawl in{" "}
      <a href={collectionDesk(collection)}>
        <bdi>{useCollection(collection).title}</bdi>
      </a>
    </>
  );
  return (
    <Desk title={fileNameOf(crawl)} kind={kind}>
      <p class="actions">
        <a class="button quiet" href={crawlPath(id)}>
          See it in the portal
        </a>
        <a class="button quiet" href={`/workroom/restrictions?crawl=${id}`}>
          Withdraw it
        </a>
      </p>
      <Live busy={busy}>
        <Part title="Receipt" note="What was indexed, what was left out, and why.">
          <CrawlSummary crawl={crawl} />
          {warnings.map(({ message }) => (
            <p class="notice">
              <bdi>{message}</bdi>
            </p>
          ))}
          {receipt && <ReceiptTables crawl={crawl} receipt={receipt} />}
        </Part>
        {holds.has(id) && <Hold crawl={crawl} by={holds.get(id) ?? []} />}
        <CrawlDownload crawl={crawl} />
        <CrawlFixity crawl={crawl} />
        <Part title="Audit" note="Reads the whole file again.">
          <Form to={crawlDesk(id, "/audit")}>
            <button type="submit" class="quiet">
              Check now
            </button>
          </Form>
          {(fixity?.result === "MODIFIED" || (fixity?.result === "OK" && problemWith(fixity))) && (
            <Form to={crawlDesk(id, "/accept")}>
              <Field name="why" label="Reason for accepting" hint="For the record." />
              <Tick name="confirm" required>
                Take the file as it is now for its baseline
              </Tick>
              <button type="submit">Accept the file</button>
            </Form>
          )}
        </Part>
      </Live>
      <Part title="Curator’s note" note="Shown to everyone who can see the crawl.">
        <Form to={crawlDesk(id, "/note")}>
          <Field name="note" label="Note" hint="Markdown." value={note} rows={5} />
          <button type="submit">Save note</button>
        </Form>
      </Part>
      <Part title="Thumbnail" note="Unless one is pinned, it is taken from the first pages.">
        <Form to={crawlDesk(id, "/thumbnail")}>
          <CrawlThumbnail crawl={crawl} />
          <Field name="url" label="The address of a page or image in the crawl" />
          <PinControls pinned={Boolean(thumbnail)} />
        </Form>
      </Part>
      <Part title="Remove" note="It leaves Carrel for good. Its file stays in the archive.">
        <Form to={crawlDesk(id, "/remove")}>
          <Field name="reason" label="Reason" hint="For the record." />
          <Tick name="confirm" required>
            Remove this crawl, and break the links that cite it
          </Tick>
          <button type="submit" class="danger">
            Remove crawl
          </button>
        </Form>
      </Part>
    </Desk>
  );
}

function Hold({ crawl, by }: { crawl: Watched; by: string[] }) {
  return (
    <Part title="Held" note="Once released, it has the access of its collection.">
      <Form to={crawlDesk(crawl.id, "/release")}>
        {by.map((holder) => (
          <p>
            {holder === AWAITING_REVIEW ? (
              "It is new, and waits for review."
            ) : (
              <>
                Its bytes came from the private collection <bdi>{holder}</bdi>.
              </>
            )}
          </p>
        ))}
        <button type="submit">Release</button>
      </Form>
    </Part>
  );
}
