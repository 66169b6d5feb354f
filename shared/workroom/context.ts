import type { Context } from "hono";
import * as z from "zod";
import { BadInputError, UsageError } from "../base/errors.ts";
import { english } from "../base/messages.ts";
import type { Carrel } from "../crawls/carrel.ts";
import { keepPicture } from "../crawls/thumbnails.ts";
import type { Action } from "../model/actions.ts";
import { withQuery } from "../model/addresses.ts";
import type { JobQueue } from "../model/job.ts";
import { Refusal } from "../model/refusal.ts";
import { thumbnailOf } from "../thumbnails/picture.ts";
import type { Seal } from "../web/seal.ts";
import type { Visitor } from "../web/session.ts";
import type { Site } from "../web/site.ts";

export type WorkroomCarrel = Carrel & { queue: JobQueue & { backlog(): Promise<number> } };

export interface WorkroomEnv {
  Variables: Site & { carrel: WorkroomCarrel; visitor: Visitor; ownSeal: Seal };
}

export type WorkroomContext = Context<WorkroomEnv>;

export const editCollectionPath = (id: string, step = "") => withQuery(`/workroom/collection${step}`, { id });
export const editCrawlPath = (id: string, step = "") => `/workroom/crawl/${id}${step}`;

/** A text field. One that is left empty is absent. */
export const optional = z
  .string()
  .trim()
  .max(4000)
  .optional()
  .transform((text) => text || undefined);

/** The fields of `PinControls`. */
export const pinFields = { file: z.file().optional(), unpin: optional };

/** The page's script puts the field's label before the message. */
export class FieldError extends UsageError {
  field?: string;
}

/** The message for a fault for which the field's schema gives none. */
const plainWords: z.core.$ZodErrorMap = (issue) =>
  issue.code === "too_big" && issue.origin === "string"
    ? `Shorten it to ${issue.maximum.toLocaleString("en")} characters`
    : "The form is incomplete or out of date. Reload the page";

export async function formOf<Shape extends z.ZodRawShape>(c: WorkroomContext, shape: Shape) {
  const body = await c.req
    .parseBody()
    .catch(() => Promise.reject(new UsageError("The form cannot be read.")));
  const { data, error } = z.object(shape).safeParse(body, { error: plainWords });
  if (data) return data;
  const [issue] = error?.issues ?? [];
  throw Object.assign(new FieldError(`${issue?.message}.`), { field: issue?.path.join(".") });
}

export function record(c: WorkroomContext, action: Action): Promise<void> {
  return c.var.carrel.catalog.record(action, c.var.visitor.name);
}

/** The page's script shows the message, on the same page unless another is named. */
export function done(c: WorkroomContext, message: string, location?: string) {
  return c.json({ message, location });
}

export function noSuch(what: string): Refusal {
  return new Refusal(404, `There is no such ${what}. It may have been removed.`);
}

/** Stores an uploaded image as a thumbnail. Undefined if no file was chosen. */
export async function pinUpload(c: WorkroomContext, file?: File) {
  if (!file?.name) return undefined;
  const picture = await thumbnailOf(Buffer.from(await file.arrayBuffer())).catch((error) => {
    throw error instanceof BadInputError
      ? new UsageError(`Cannot use ${file.name}: ${english(error.reason)}.`)
      : error;
  });
  return keepPicture(c.var.carrel.catalog, picture);
}
