import * as z from "zod";
import { CodedError } from "../base/errors.ts";
import { msg } from "../base/messages.ts";
import { jsonOf, type Reply, StatusError, withoutQuery } from "./http.ts";

/** A field that may be null or absent. */
export const maybe = <Value>(schema: z.ZodType<Value>) =>
  schema.nullish().transform((value) => value ?? undefined);
export const shortText = maybe(z.string().transform((text) => text.slice(0, 5000)));

/** The fields of a reply that a schema names. All others are dropped here, so that none can leak. */
export async function fieldsOf<Value>(reply: Reply, schema: z.ZodType<Value>): Promise<Value> {
  if (reply.status !== 200) throw new StatusError(reply);
  const parsed = schema.safeParse(await jsonOf(reply));
  if (parsed.success) return parsed.data;
  const field = parsed.error.issues[0]?.path.join(".") || msg("top-level");
  throw new CodedError(msg("unexpected-answer", { url: withoutQuery(reply.url), field }));
}
