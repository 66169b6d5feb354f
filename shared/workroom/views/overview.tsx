import { problemOf } from "../../fixity/summary.ts";
import type { Crawl } from "../../model/crawl.ts";
import { holdersOf } from "../../model/visibility.ts";
import { useSite } from "../../web/layout.tsx";
import { AccessTag, Figures, Part, useCollection } from "../../web/parts.tsx";
import { counted } from "../../web/wording.ts";
import { collectionDesk } from "../context.ts";
import { collectionIds, type Watched } from "../holdings.ts";
import { CrawlRows } from "./crawl-rows.tsx";
import { Desk, Field, Form, Live } from "./desk.tsx";

export function Overview({
  crawls,
  latest,
  backlog,
}: {
  crawls: Crawl[];
  latest: Watched[];
  backlog: number;
}) {
  const { curation, holdings } = useSite();
  const failed = crawls.filter(({ status }) => status === "failed");
  const held = crawls.filter(({ id }) => holdersOf(curation, id).length > 0);
  const ids = collectionIds(curation, crawls);
  const sources = Object.keys(holdings.settings.sources);
  return (
    <Desk title="Overview">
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
        <Form to="/workroom/retry">
          <button type="submit" class="quiet">
            Retry failed jobs
          </button>
        </Form>
        {sources.length > 0 && (
          <Form to="/workroom/sync">
            <Field name="source" label="Source" options={sources.map((name) => [name, name])} />
            <button type="submit" class="quiet">
              Start a sync
            </button>
          </Form>
        )}
      </Part>
      <Part title="New collection" note="It is not published until you say so.">
        <Form to="/workroom/collection/new">
          <Field name="title" label="Title" />
          <Field
            name="folder"
            label="Folder"
            hint="Its lasting name in the archive and in links, such as city-council."
            required
          />
          <button type="submit">Make collection</button>
        </Form>
      </Part>
    </Desk>
  );
}

function CollectionRow({ id, count }: { id: string; count: number }) {
  const { title, access } = useCollection(id);
  return (
    <li>
      <a href={collectionDesk(id)}>
        <bdi>{title}</bdi>
      </a>
      <div class="meta">
        {access === "public" ? <span>Public</span> : <AccessTag id={id} />}
        <span>{counted(count, "crawl")}</span>
      </div>
    </li>
  );
}
