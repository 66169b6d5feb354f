import { problemOf } from "../../fixity/summary.ts";
import type { Crawl } from "../../model/crawl.ts";
import { holdersOf } from "../../model/visibility.ts";
import { useSite } from "../../web/layout.tsx";
import { AccessTag } from "../../web/marks.tsx";
import { Figures, NameLink, Part, useCollection } from "../../web/parts.tsx";
import { counted } from "../../web/wording.ts";
import { editCollectionPath } from "../context.ts";
import { type CrawlWithProgress, collectionIds } from "../holdings.ts";
import { CrawlRows } from "./crawl-rows.tsx";
import { Field, Form, Live, WorkroomPage } from "./parts.tsx";

type Props = { crawls: Crawl[]; latest: CrawlWithProgress[]; backlog: number };

export function Overview({ crawls, latest, backlog }: Props) {
  const { curation, holdings } = useSite();
  const failed = crawls.filter(({ status }) => status === "failed");
  const held = crawls.filter(({ id }) => holdersOf(curation, id).length > 0);
  const ids = collectionIds(curation, crawls);
  const sources = Object.keys(holdings.settings.sources);
  return (
    <WorkroomPage title="Overview">
      <Live busy={backlog > 0}>
        <Figures
          of={{
            Crawls: crawls.length,
            "Jobs waiting": backlog,
            Failed: failed.length,
            Held: held.length,
            "Failing audits": crawls.filter(problemOf).length,
          }}
        />
        <Part title="Collections" note="Open one to upload, describe or publish.">
          {ids.length === 0 ? (
            <p>There is none yet. Make one below.</p>
          ) : (
            <ul class="rows">
              {ids.map((id) => (
                <CollectionRow id={id} count={crawls.filter((crawl) => crawl.collection === id).length} />
              ))}
            </ul>
          )}
        </Part>
        {held.length > 0 && (
          <Part
            title="Held crawls"
            note="The public does not see these. Open one to learn why, or to release it."
          >
            <CrawlRows crawls={held} />
          </Part>
        )}
        <Part title="Latest crawls" note="Open one for its receipt.">
          <CrawlRows crawls={latest} none="None has arrived." />
        </Part>
        <Part title="Failures" note="Retrying also takes up other jobs that were given up.">
          <CrawlRows crawls={failed} none="No crawl has failed." />
        </Part>
      </Live>
      <Part title="Jobs" note="These run in the background.">
        <Form to="/workroom/retry" submit="Retry failed jobs" look="quiet" />
        {sources.length > 0 && (
          <Form to="/workroom/sync" submit="Start a sync" look="quiet">
            <Field name="source" label="Source" options={sources.map((name) => [name, name])} />
          </Form>
        )}
      </Part>
      <Part title="New collection" note="It is not published until you say so.">
        <Form to="/workroom/collection/new" submit="Make collection">
          <Field name="title" label="Title" />
          <Field
            name="folder"
            label="Folder"
            hint="Its lasting name in the archive and in links, such as city-council."
            required
          />
        </Form>
      </Part>
    </WorkroomPage>
  );
}

function CollectionRow({ id, count }: { id: string; count: number }) {
  const { title, access } = useCollection(id);
  return (
    <li>
      <NameLink href={editCollectionPath(id)} name={title} />
      <div class="meta">
        {access === "public" ? <span>Public</span> : <AccessTag id={id} />}
        <span>{counted(count, "crawl")}</span>
      </div>
    </li>
  );
}
