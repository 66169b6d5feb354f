import { hasThumbnail } from "../../crawls/thumbnails.ts";
import { collectionPath } from "../../model/addresses.ts";
import type { Crawl } from "../../model/crawl.ts";
import { CollectionThumbnail } from "../../portal/views/thumbnail.tsx";
import { useSite } from "../../web/layout.tsx";
import { AccessTag } from "../../web/marks.tsx";
import { Pagination } from "../../web/pagination.tsx";
import { Part, useCollection } from "../../web/parts.tsx";
import { staticPath } from "../../web/static-files.ts";
import { editCollectionPath } from "../context.ts";
import type { CrawlWithProgress } from "../holdings.ts";
import { CrawlRows } from "./crawl-rows.tsx";
import { CollectionDownloads } from "./downloads.tsx";
import { Field, Form, Live, PinControls, Submit, Tick, WorkroomPage } from "./parts.tsx";

interface Props {
  id: string;
  crawls: Crawl[];
  shown: CrawlWithProgress[];
  page: number;
  last: number;
  busy: boolean;
}

export function EditCollection({ id, crawls, shown, page, last, busy }: Props) {
  const { curation } = useSite();
  const { title, thumbnail, readers, holdNew } = useCollection(id);
  const pictured = shown
    .filter((crawl) => hasThumbnail(curation, crawl))
    .map((crawl): [string, string] => [crawl.id, crawl.source.key]);
  return (
    <WorkroomPage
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
          <Pagination page={page} last={last} pathOf={(n) => `${editCollectionPath(id)}&page=${n}`} />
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
        <Form to={editCollectionPath(id, "/terms")} submit="Save readers and review">
          <Field
            name="readers"
            label="Readers’ group"
            value={readers}
            hint="While it is private, people who sign in with this group can search and replay it."
          />
          <Tick name="holdNew" checked={holdNew}>
            Hold new crawls until staff release them
          </Tick>
        </Form>
      </Part>
      <FindingAid id={id} />
      <Part title="Thumbnail" note="Unless one is pinned, it is that of the latest crawl.">
        <Form to={editCollectionPath(id, "/thumbnail")}>
          <CollectionThumbnail id={id} />
          <Field name="crawl" label="A crawl’s thumbnail" options={[["", "None"], ...pictured]} />
          <PinControls pinned={Boolean(thumbnail)} />
        </Form>
      </Part>
      <Part
        title="Remove"
        note="Its crawls and its finding aid leave Carrel for good. The files stay in the archive."
      >
        <Form to={editCollectionPath(id, "/remove")} submit="Remove collection" look="danger">
          <Field name="reason" label="Reason" hint="For the record." />
          <Field name="confirm" label={`To confirm, type ${id}`} required />
        </Form>
      </Part>
    </WorkroomPage>
  );
}

function Publishing({ id }: { id: string }) {
  const { access } = useCollection(id);
  const isPublic = access === "public";
  return (
    <Part title="Publishing" note="Publishing lets anyone search it and replay its pages.">
      <Form to={editCollectionPath(id, "/access")}>
        <p>{isPublic ? "It is public." : "It is not public."}</p>
        <p class="actions">
          {!isPublic && <Submit label="Publish" name="access" value="public" />}
          {access !== "private" && (
            <Submit
              label={isPublic ? "Unpublish" : "Make private"}
              look="quiet"
              name="access"
              value="private"
            />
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
      <Form to={editCollectionPath(id, "/aid")} submit="Save finding aid">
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
      </Form>
    </Part>
  );
}
