import { hasThumbnail } from "../../crawls/thumbnails.ts";
import { collectionPath } from "../../model/addresses.ts";
import type { Crawl } from "../../model/crawl.ts";
import { CollectionThumbnail } from "../../portal/views/thumbnail.tsx";
import { useSite } from "../../web/layout.tsx";
import { Pagination } from "../../web/pagination.tsx";
import { AccessTag, Part, useCollection } from "../../web/parts.tsx";
import { staticPath } from "../../web/static-files.ts";
import { collectionDesk } from "../context.ts";
import type { Watched } from "../holdings.ts";
import { CrawlRows } from "./crawl-rows.tsx";
import { Desk, Field, Form, Live, PinControls, Tick } from "./desk.tsx";
import { CollectionDownloads } from "./downloads.tsx";

interface Props {
  id: string;
  crawls: Crawl[];
  shown: Watched[];
  page: number;
  last: number;
  busy: boolean;
}

export function CollectionDesk({ id, crawls, shown, page, last, busy }: Props) {
  const { curation } = useSite();
  const { title, thumbnail, readers, holdNew } = useCollection(id);
  const pictured = shown.filter((crawl) => hasThumbnail(curation, crawl));
  return (
    <Desk
      title={title}
      kind={
        <>
          Collection <AccessTag id={id} />
        </>
      }
    >
      <p>
        <a href={collectionPath(id)}>See it in the portal</a>
      </p>
      <Live busy={busy}>
        <Part title="Crawls" note="Newest first.">
          <CrawlRows crawls={shown} none="None has arrived." />
          <Pagination page={page} last={last} pathOf={(n) => `${collectionDesk(id)}&page=${n}`} />
        </Part>
        <Publishing id={id} />
        <CollectionDownloads id={id} crawls={crawls} />
      </Live>
      <Part title="Upload" note="A file that is already there is never replaced.">
        <form class="form" id="upload" data-collection={id} data-kept>
          <Field name="files" type="file" label="WACZ, WARC or ARC files" multiple required />
          <button type="submit" disabled>
            Upload
          </button>
          <ul class="rows" />
          <template>
            <li>
              <label>
                <bdi />
                <progress />
              </label>
              <output />
            </li>
          </template>
        </form>
        <script type="module" src={staticPath("upload.js")} />
      </Part>
      <Part title="Readers and review" note="Who else may read it, and when.">
        <Form to={collectionDesk(id, "/terms")}>
          <Field
            name="readers"
            label="Readers’ group"
            value={readers}
            hint="While it is private, people who sign in with this group can search and replay it."
          />
          <Tick name="holdNew" checked={holdNew}>
            Hold new crawls until staff release them
          </Tick>
          <button type="submit">Save readers and review</button>
        </Form>
      </Part>
      <FindingAid id={id} />
      <Part title="Thumbnail" note="Unless one is pinned, it is that of the latest crawl.">
        <Form to={collectionDesk(id, "/thumbnail")}>
          <CollectionThumbnail id={id} />
          <Field
            name="crawl"
            label="A crawl’s thumbnail"
            options={[
              ["", "None"],
              ...pictured.map((crawl): [string, string] => [crawl.id, crawl.source.key]),
            ]}
          />
          <PinControls pinned={Boolean(thumbnail)} />
        </Form>
      </Part>
      <Part
        title="Remove"
        note="Its crawls and its finding aid leave Carrel for good. The files stay in the archive."
      >
        <Form to={collectionDesk(id, "/remove")}>
          <Field name="reason" label="Reason" hint="For the record." />
          <Field name="confirm" label={`To confirm, type ${id}`} required />
          <button type="submit" class="danger">
            Remove collection
          </button>
        </Form>
      </Part>
    </Desk>
  );
}

function Publishing({ id }: { id: string }) {
  const isPublic = useCollection(id).access === "public";
  return (
    <Part title="Publishing" note="Publishing lets anyone search it and replay its pages.">
      <Form to={collectionDesk(id, "/access")}>
        <p>{isPublic ? "It is public." : "It is not public."}</p>
        <p class="actions">
          {!isPublic && (
            <button type="submit" name="access" value="public">
              Publish
            </button>
          )}
          {useCollection(id).access !== "private" && (
            <button type="submit" class="quiet" name="access" value="private">
              {isPublic ? "Unpublish" : "Make private"}
            </button>
          )}
        </p>
      </Form>
    </Part>
  );
}

function FindingAid({ id }: { id: string }) {
  const aid = useSite().curation.collections.get(id) ?? {};
  return (
    <Part title="Finding aid" note="A field that you leave empty is filled from what the crawls say.">
      <Form to={collectionDesk(id, "/aid")}>
        <Field name="title" label="Title" value={aid.title} />
        <Field name="description" label="Description" value={aid.description} rows={3} />
        <div class="pair">
          <Field name="creator" label="Creator" value={aid.creator} />
          <Field name="dates" label="Dates" value={aid.dates} />
        </div>
        <Field name="rights" label="Rights" value={aid.rights} />
        <Field
          name="subjects"
          label="Subjects"
          hint="One to a line."
          value={aid.subjects?.join("\n")}
          rows={3}
        />
        <Field
          name="narrative"
          label="Narrative"
          hint="History, scope and arrangement, in Markdown."
          value={aid.narrative}
          rows={8}
        />
        <button type="submit">Save finding aid</button>
      </Form>
    </Part>
  );
}
