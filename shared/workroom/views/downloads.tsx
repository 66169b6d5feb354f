import { findingsOf, type Offer, offerOf } from "../../crawls/download-offer.ts";
import type { Crawl } from "../../model/crawl.ts";
import { useSite } from "../../web/layout.tsx";
import { Notice, Part, useCollection } from "../../web/parts.tsx";
import { counted } from "../../web/wording.ts";
import { editCollectionPath, editCrawlPath } from "../context.ts";
import { CrawlRows } from "./crawl-rows.tsx";
import { Form, Submit, Tick } from "./parts.tsx";

const MOST_LISTED = 25;

export function CollectionDownloads({ id, crawls }: { id: string; crawls: Crawl[] }) {
  const { curation } = useSite();
  const { downloads } = useCollection(id);
  const having = (offer: Offer) =>
    crawls.filter((crawl) => crawl.status === "indexed" && offerOf(curation, crawl) === offer);
  const [offered, unread, blocked] = [having("offered"), having("unread"), having("held back")];
  return (
    <Part
      title="Downloads"
      note="A whole file holds all that the crawler sent, so each is first read for credentials. One with withdrawn pages is never given out."
    >
      <Form to={editCollectionPath(id, "/downloads")}>
        <p>
          {downloads
            ? `${counted(offered.length, "file is", "files are")} cleared for its readers to download.`
            : "Only staff can download its files."}
          {unread.length > 0 && ` ${counted(unread.length, "file is", "files are")} still to be read.`}
        </p>
        {blocked.length > 0 && (
          <Notice title={`${counted(blocked.length, "file is", "files are")} held back.`}>
            Whoever downloads such a file may be able to log in as the crawler did. Open one to offer it all
            the same.
            <CrawlRows crawls={blocked.slice(0, MOST_LISTED)} />
          </Notice>
        )}
        <p class="actions">
          <Submit
            label={downloads ? "Stop downloads" : "Allow downloads"}
            look="quiet"
            name="downloads"
            value={downloads ? "off" : "on"}
          />
        </p>
      </Form>
    </Part>
  );
}

/** Shown only for a file that may contain credentials, which a curator must clear for download. */
export function CrawlDownload({ crawl }: { crawl: Crawl }) {
  const offer = offerOf(useSite().curation, crawl);
  const findings = findingsOf(crawl);
  if (!findings || offer === "not allowed") return null;
  return (
    <Part title="Download" note="Whoever downloads this file may be able to log in as the crawler did.">
      <Form to={editCrawlPath(crawl.id, "/download")}>
        <p>
          {offer === "offered" ? "It is cleared for download, although" : "It is held back, as"} {findings}.
        </p>
        {offer === "offered" ? (
          <Submit label="Hold it back" look="quiet" name="undo" value="yes" />
        ) : (
          <>
            <Tick name="confirm" value={crawl.sha256} required>
              Let readers download it all the same
            </Tick>
            <Submit label="Offer the file" />
          </>
        )}
      </Form>
    </Part>
  );
}
