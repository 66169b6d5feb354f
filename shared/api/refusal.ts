import type { ErrorHandler } from "hono";
import type { Holdings } from "../carrel.ts";
import { BadInputError } from "../errors.ts";
import { isIncomplete } from "../operations/completeness.ts";
import type { SiteEnv } from "../web/site.ts";

/** An answer other than the one asked for, in words that any reader may see. */
export class Refusal extends Error {
  override name = "Refusal";

  constructor(
    readonly status: 400 | 403 | 404 | 409 | 410 | 422 | 503,
    message: string,
  ) {
    super(message);
  }
}

/** Work that is under way, and no fault. */
export class NotYet extends Refusal {
  constructor(
    message: string,
    readonly seconds: number,
  ) {
    super(503, message);
  }
}

/** The same for what is hidden as for what never was. */
export const nothingHere = () => new Refusal(404, "There is nothing at this address.");
export const noCaptures = () => new Refusal(404, "No captures were found.");

/** A list that is short for now would be taken for the whole, and "no captures" for a lost page. */
export async function refuseIfIncomplete(holdings: Holdings): Promise<void> {
  if (await isIncomplete(holdings, { maySayNothing: true }))
    throw new NotYet("The index is being rebuilt. Try again later.", 300);
}

export async function notCaptured(holdings: Holdings): Promise<never> {
  await refuseIfIncomplete(holdings);
  throw noCaptures();
}

export async function notIndexed(holdings: Holdings): Promise<never> {
  await refuseIfIncomplete(holdings);
  throw nothingHere();
}

export const onRefusal: ErrorHandler<SiteEnv> = (error, c) => {
  const { status, message } = refusalFor(error);
  if (status === 503) c.header("Retry-After", String(error instanceof NotYet ? error.seconds : 30));
  if (error instanceof NotYet) c.header("Carrel-Pending", "true");
  // cdx_toolkit needs JSON with a 404, and would take it for a capture with a 400.
  if (c.req.path.startsWith("/api/") || status === 404) return c.json({ error: { status, message } }, status);
  return c.text(`${message}\n`, status);
};

function refusalFor(error: Error): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof BadInputError) return new Refusal(400, error.reason);
  // The cause may name buckets and paths, so it goes only to the log.
  console.error(error);
  return new Refusal(503, "The archive cannot be read just now. Try again in a few minutes.");
}
