import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { compress } from "hono/compress";
import * as z from "zod";
import { INERT } from "../api/raw/headers.ts";
import { sendPayload } from "../api/raw/send.ts";
import { onRefusal } from "../api/refusal.ts";
import { listCaptures } from "../lookup/candidates.ts";
import { noCaptures, Refusal } from "../model/refusal.ts";
import {
  LOOKUP_PATH,
  MOST_QUESTIONS,
  MOST_REPEATS,
  MOST_URL_LENGTH,
  type Question,
} from "../model/replay-protocol.ts";
import type { SiteEnv } from "../web/site.ts";
import { Answers } from "./answers.ts";

const url = z.string().max(MOST_URL_LENGTH);
const questions: z.ZodType<Question[]> = z
  .array(
    z.object({
      url,
      crawl: z.string().regex(/^[0-9a-f]{1,64}$/),
      ts: z.string().regex(/^\d{4,17}$/),
      link: z.boolean().optional(),
      repeat: z.int().min(0).max(MOST_REPEATS).optional(),
      from: z.int().min(0).optional(),
      like: url.optional(),
    }),
  )
  .max(MOST_QUESTIONS);

/** What the service worker asks of the replay host. They go after `decideAccess`. */
export const lookupRoutes = new Hono<SiteEnv>()
  .onError(onRefusal)
  .post(
    LOOKUP_PATH,
    bodyLimit({ maxSize: 5 << 20, onError: (c) => c.text("A lookup takes at most 5 MiB.\n", 413) }),
    // Signed URLs are long and much alike. A folder's replies are mostly payloads, and do not travel far.
    (c, next) => (c.var.holdings.archive.onDisk ? next() : compress()(c, next)),
    async (c) => {
      const { data, error } = questions.safeParse(await c.req.json().catch(() => undefined));
      if (error) throw new Refusal(400, `This is no lookup: ${z.prettifyError(error)}`);
      return c.json(await new Answers(c.var).toAll(data));
    },
  )
  // The payload of a record that cannot be granted, with its codings undone.
  .get("/record/:id", (c) =>
    sendPayload(c, async (records) => {
      const [capture] = await listCaptures(c.var, { ids: [c.req.param("id")] });
      if (!capture) throw noCaptures();
      const headers = new Headers({ ...INERT, "Content-Type": "application/octet-stream" });
      return { content: await records.recordOf(capture), status: 200, headers };
    }),
  );
