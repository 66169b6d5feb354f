import { Hono } from "hono";
import { UsageError } from "../../base/errors.ts";
import { syncJobsOf } from "../../config/sources.ts";
import { lastSummary } from "../../fixity/summary.ts";
import { retryFailed } from "../../operations/retry-job.ts";
import { pageNumber } from "../../web/parameters.ts";
import { counted } from "../../web/wording.ts";
import { done, formOf, optional, record, type WorkroomEnv } from "../context.ts";
import { crawlsOf, withProgress } from "../holdings.ts";
import { Audits } from "../views/audits.tsx";
import { Log } from "../views/log.tsx";
import { Overview } from "../views/overview.tsx";

const ACTIONS_PER_PAGE = 50;
const LATEST_CRAWLS = 10;

export const overviewRoutes = new Hono<WorkroomEnv>()
  .get("/", async (c) => {
    const { carrel } = c.var;
    // The backlog is read before the crawls, so that a page with no jobs waiting shows every job's result.
    const backlog = await carrel.queue.backlog();
    const crawls = await crawlsOf(carrel);
    const latest = await withProgress(carrel, crawls.slice(0, LATEST_CRAWLS));
    return c.render(<Overview crawls={crawls} latest={latest} backlog={backlog} />);
  })
  .get("/audits", async (c) => {
    const [crawls, last] = await Promise.all([crawlsOf(c.var.carrel), lastSummary(c.var.carrel)]);
    return c.render(<Audits crawls={crawls} last={last} />);
  })
  .get("/log", async (c) => {
    const page = pageNumber(c);
    const { actions, pages } = await c.var.carrel.catalog.log.page(page, ACTIONS_PER_PAGE);
    return c.render(<Log actions={actions} page={page} last={pages} />);
  })
  .post("/sync", async (c) => {
    const { source } = await formOf(c, { source: optional });
    const jobs = syncJobsOf(c.var.carrel.settings).filter((job) => job.source === source);
    if (jobs.length === 0) throw new UsageError(`carrel.json has no source called ${source}.`);
    await record(c, { kind: "request", what: "sync", subject: source });
    await c.var.carrel.queue.send(jobs);
    return done(c, `The sync of ${source} has been queued.`);
  })
  .post("/retry", async (c) => {
    await record(c, { kind: "request", what: "retry" });
    const { crawls, jobs } = await retryFailed(c.var.carrel);
    return done(c, `Queued again: ${counted(crawls, "crawl")} and ${counted(jobs, "other job")}.`);
  });
