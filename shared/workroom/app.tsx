import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { jsxRenderer } from "hono/jsx-renderer";
import { BadInputError, UsageError } from "../base/errors.ts";
import { rawPath, withQuery } from "../model/addresses.ts";
import { Refusal } from "../model/refusal.ts";
import { EVERYTHING } from "../model/scope.ts";
import { pageHeaders } from "../portal/headers.ts";
import { type SignInOptions, signInRoutes } from "../staff/sign-in.tsx";
import { MOST_BYTES } from "../thumbnails/picture.ts";
import { Problem } from "../web/problem.tsx";
import { visitorOf } from "../web/session.ts";
import { createSite, type SiteEnv, setVariables } from "../web/site.ts";
import { FieldError, noSuch, type WorkroomCarrel, type WorkroomEnv } from "./context.ts";
import { collectionRoutes } from "./routes/collections.tsx";
import { crawlRoutes } from "./routes/crawls.tsx";
import { overviewRoutes } from "./routes/overview.tsx";
import { restrictionRoutes } from "./routes/restrictions.tsx";
import { uploadOrigins, uploadRoutes } from "./routes/uploads.ts";

const MOST_BODY_BYTES = MOST_BYTES + (1 << 20);

export type WorkroomOptions = SignInOptions & { replayUrl: string };

const isWrite = (c: Context) => c.req.method !== "GET" && c.req.method !== "HEAD";

/** All of the portal's host below /workroom: sign-in and, unless `signIn.workroom` is off, whatever writes. */
export async function createWorkroom(
  carrel: WorkroomCarrel,
  options: WorkroomOptions,
): Promise<Hono<SiteEnv>> {
  const { portalUrl, replayUrl, signIn } = options;
  const site = { audience: "public", portalUrl, replayUrl, signIn } as const;
  const headers = pageHeaders(site, await uploadOrigins(carrel));
  const methods = signIn.workroom ? ["GET", "HEAD", "POST", "PUT"] : ["GET", "HEAD"];
  const app = createSite(carrel, site, headers, () => methods);
  app.use(jsxRenderer());
  app.route("/workroom", signInRoutes(options));
  if (signIn.workroom) app.route("/workroom", staffRoutes(carrel, options));
  app.notFound((c) => refuse(c, noSuch("page")));
  app.onError((error, c) => refuse(c, error));
  return app;
}

function staffRoutes(carrel: WorkroomCarrel, { portalUrl, signIn, ownSeal }: WorkroomOptions) {
  const tooLarge = () => Promise.reject(new Refusal(413, `Send at most ${MOST_BYTES >> 20} MiB.`));
  return new Hono<WorkroomEnv>()
    .use(async (c, next) => {
      if (isWrite(c) && c.req.header("Origin") !== portalUrl)
        throw new Refusal(403, "Changes are taken only from the workroom’s own pages.");
      const visitor = await visitorOf(c as Context, "workroom", ownSeal);
      if (!visitor?.staff) {
        if (await visitorOf(c as Context, "reading", signIn.seal))
          throw new Refusal(403, "The workroom is only for staff.");
        if (isWrite(c))
          throw new Refusal(401, "You are not signed in. Sign in from another tab, then try again.");
        return c.redirect(withQuery("/workroom/sign-in", { next: rawPath(c.req.url) }));
      }
      setVariables(c, { carrel, ownSeal, visitor, audience: "staff", scope: EVERYTHING });
      // Read afresh, so that a curator sees what they have just done.
      c.set("curation", await carrel.catalog.curation());
      return next();
    })
    .use(bodyLimit({ maxSize: MOST_BODY_BYTES, onError: tooLarge }))
    .route("/", overviewRoutes)
    .route("/collection", collectionRoutes)
    .route("/crawl", crawlRoutes)
    .route("/restrictions", restrictionRoutes)
    .route("/upload", uploadRoutes);
}

function refuse(c: Context<SiteEnv>, error: Error) {
  let { status, message } = error instanceof Refusal ? error : new Refusal(400, error.message);
  if (!(error instanceof Refusal || error instanceof BadInputError || error instanceof UsageError)) {
    console.error(error);
    status = 503;
    // The cause may name buckets and paths.
    if (!c.var.visitor) message = "Sign-in is unavailable just now. Try again in a few minutes.";
  }
  c.status(status);
  if (isWrite(c))
    return c.json({ error: message, field: error instanceof FieldError ? error.field : undefined });
  const title = status === 404 ? "Page not found" : "This cannot be done";
  return c.render(<Problem title={title}>{message}</Problem>);
}
