import { Hono } from "hono";
import * as z from "zod";
import { UsageError } from "../../base/errors.ts";
import type { Parts } from "../../crawls/carrel.ts";
import { withQuery } from "../../model/addresses.ts";
import { isArchiveKey } from "../../model/archive-key.ts";
import { Refusal } from "../../model/refusal.ts";
import type { Upload } from "../../storage/object-store.ts";
import { SESSION_SECONDS } from "../../web/session.ts";
import { formOf, record, type WorkroomContext, type WorkroomEnv } from "../context.ts";

const PART_BYTES = 8 << 20;
const MOST_PARTS = 10_000;
const MOST_FILE_BYTES = 5e12;
const SIGNED_SECONDS = 900;

/** An upload under way. The browser carries it from step to step in a sealed token, and so cannot change the key. */
type OpenUpload = Upload & { size: number; partSize: number };

const upload = z.string();
const partNumber = z.coerce.number().int().min(1).max(MOST_PARTS);
/** macOS sends accents decomposed. */
const fileName = z
  .string()
  .normalize()
  .refine((name) => isArchiveKey(name), "Choose a WACZ, WARC or ARC file")
  .refine((name) => !/^\.|[/\\\p{Cc}]/u.test(name), "Its name must not begin with a dot or hold a slash")
  .refine((name) => Buffer.byteLength(name) <= 200, "Shorten its name to 200 bytes");

/** Where a browser sends parts, if not to the portal's own host. */
export async function uploadOrigins({ archive }: Parts<"archive">): Promise<string[]> {
  const sample = await archive.parts.signedUrl?.({ key: "any.wacz", id: "any" }, 1, 1);
  return sample ? [new URL(sample).origin] : [];
}

async function uploadOf(c: WorkroomContext, token?: string): Promise<OpenUpload> {
  const found = await c.var.ownSeal.open<OpenUpload>("upload", token);
  if (!found) throw new UsageError("This upload has expired. Start it again.");
  return found;
}

function taken(key: string): Refusal {
  return new Refusal(409, `The name ${key} is taken. Rename the file: none is ever replaced.`);
}

export const uploadRoutes = new Hono<WorkroomEnv>()
  .post("/begin", async (c) => {
    const { archive, catalog, index } = c.var.carrel;
    const { collection, name, size } = await formOf(c, {
      collection: z.string().regex(/^(?!\.\.?$)[^/\\]+$/, "The collection’s name is not that of a folder"),
      name: fileName,
      size: z.coerce.number().int().min(1, "The file is empty").max(MOST_FILE_BYTES, "The limit is 5 TB"),
    });
    if (
      !c.var.curation.collections.has(collection) &&
      !(await index.crawls(c.var.scope, { collection, limit: 1 })).total
    )
      throw new UsageError(`There is no collection ${collection}.`);
    const key = `${collection}/${name}`;
    // A missing crawl keeps its name, or these bytes would take over its id and its citations.
    const former = await catalog.crawlAt(key);
    if ((await archive.head(key)) || (former && !former.removed && former.source.size !== size))
      throw taken(key);
    const inOrder = !archive.parts.signedUrl;
    const partSize = Math.max(PART_BYTES, Math.ceil(size / MOST_PARTS));
    const state: OpenUpload = { ...(await archive.parts.begin(key)), size, partSize };
    const token = await c.var.ownSeal.close("upload", state, 3 * SESSION_SECONDS);
    return c.json({ upload: token, partSize, inOrder });
  })
  .post("/address", async (c) => {
    const form = await formOf(c, { upload, number: partNumber });
    const { parts } = c.var.carrel.archive;
    const signed = await parts.signedUrl?.(await uploadOf(c, form.upload), form.number, SIGNED_SECONDS);
    const url = signed ?? withQuery(`/workroom/upload/part/${form.number}`, { upload: form.upload });
    return c.json({ url });
  })
  // Only for an archive in a folder.
  .put("/part/:number{[1-9][0-9]*}", async (c) => {
    const state = await uploadOf(c, c.req.query("upload"));
    const number = Number(c.req.param("number"));
    const offset = (number - 1) * state.partSize;
    const bytes = Buffer.from(await c.req.arrayBuffer());
    if (bytes.length !== Math.min(state.partSize, state.size - offset))
      throw new UsageError(`Part ${number} has the wrong length.`);
    await c.var.carrel.archive.parts.put(state, { number, offset, bytes });
    return c.json({});
  })
  .post("/complete", async (c) => {
    const { archive, queue } = c.var.carrel;
    const form = await formOf(c, { upload, tags: z.string() });
    const state = await uploadOf(c, form.upload);
    const tags = form.tags.split(",");
    if (tags.length !== Math.ceil(state.size / state.partSize))
      throw new UsageError("Some parts were not sent.");
    if (archive.parts.signedUrl && tags.includes(""))
      throw new UsageError("The bucket’s CORS rule must expose the ETag header.");
    if (!(await archive.parts.complete(state, tags, state.size))) throw taken(state.key);
    await record(c, { kind: "request", what: "upload", subject: state.key });
    await queue.send([{ kind: "ingest", key: state.key, whole: true }]);
    return c.json({});
  })
  .post("/abort", async (c) => {
    await c.var.carrel.archive.parts.abort(await uploadOf(c, (await formOf(c, { upload })).upload));
    return c.json({});
  });
