import { english } from "../../base/messages.ts";
import { crawlPath } from "../../model/addresses.ts";
import { fileNameOf } from "../../model/crawl.ts";
import { problemWith } from "../../model/fixity-event.ts";
import { barriersTo, holdersOf, visibilityInWords } from "../../model/visibility.ts";
import { CrawlFixity } from "../../portal/views/crawl-fixity.tsx";
import { ReceiptTables } from "../../portal/views/receipt.tsx";
import { CrawlThumbnail } from "../../portal/views/thumbnail.tsx";
import { useSite } from "../../web/layout.tsx";
import { NameLink, Part, useCollection } from "../../web/parts.tsx";
import { editCollectionPath, editCrawlPath } from "../context.ts";
import type { CrawlWithProgress } from "../holdings.ts";
import { CrawlSummary } from "./crawl-rows.tsx";
import { CrawlDownload } from "./downloads.tsx";
import { Field, Form, Live, PinControls, Tick, WorkroomPage } from "./parts.tsx";

export function EditCrawl({ crawl, busy }: { crawl: CrawlWithProgress; busy: boolean }) {
  const { id, collection, receipt, warnings, fixity } = crawl;
  const { note, thumbnail } = useSite().curation.crawls.get(id) ?? {};
  const kind = (
    <>
      Crawl in <NameLink href={editCollectionPath(collection)} name={useCollection(collection).title} />
    </>
  );
  return (
    <WorkroomPage title={fileNameOf(crawl)} kind={kind}>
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
              <bdi>{english(message)}</bdi>
            </p>
          ))}
          {receipt && <ReceiptTables crawl={crawl} receipt={receipt} />}
        </Part>
        <Visibility crawl={crawl} />
        <CrawlDownload crawl={crawl} />
        <CrawlFixity crawl={crawl} />
        <Part title="Audit" note="Reads the whole file again.">
          <Form to={editCrawlPath(id, "/audit")} submit="Check now" look="quiet" />
          {(fixity?.result === "MODIFIED" || (fixity?.result === "OK" && problemWith(fixity))) && (
            <Form to={editCrawlPath(id, "/accept")} submit="Accept the file">
              <Field name="why" label="Reason for accepting" hint="For the record." />
              <Tick name="confirm" required>
                Take the file as it is now for its baseline
              </Tick>
            </Form>
          )}
        </Part>
      </Live>
      <Part title="Curator’s note" note="Shown to everyone who can see the crawl.">
        <Form to={editCrawlPath(id, "/note")} submit="Save note">
          <Field name="note" label="Note" hint="Markdown." value={note} rows={5} />
        </Form>
      </Part>
      <Part title="Thumbnail" note="Unless one is pinned, it is taken from the first pages.">
        <Form to={editCrawlPath(id, "/thumbnail")}>
          <CrawlThumbnail crawl={crawl} />
          <Field name="url" label="The address of a page or image in the crawl" />
          <PinControls pinned={Boolean(thumbnail)} />
        </Form>
      </Part>
      <Part title="Remove" note="Its file stays in the archive. Only the command line can bring it back.">
        <Form to={editCrawlPath(id, "/remove")} submit="Remove crawl" look="danger">
          <Field name="reason" label="Reason" hint="For the record." />
          <Tick name="confirm" required>
            Remove this crawl, and break the links that cite it
          </Tick>
        </Form>
      </Part>
    </WorkroomPage>
  );
}

function Visibility({ crawl }: { crawl: CrawlWithProgress }) {
  const { curation } = useSite();
  const hasLapsed = holdersOf(curation, crawl.id).length === 0;
  return (
    <Part title="Who sees it" note="Single pages may be withdrawn besides.">
      <p>{visibilityInWords(barriersTo(curation, crawl))}</p>
      {curation.holds.has(crawl.id) && (
        <Form to={editCrawlPath(crawl.id, "/release")} submit="Release">
          <p>
            {hasLapsed
              ? "Its bytes came from a collection that was private. Unless it is released, it is held again if that one closes."
              : "Once released, it has the access of its collection."}
          </p>
        </Form>
      )}
    </Part>
  );
}
