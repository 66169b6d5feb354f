/** The part of an account's Lambda concurrency that one of a stack's functions should have to itself. */
export interface Share {
  name: string;
  instances: number;
  /** True for the intake and the worker, and false for the functions that answer requests. */
  ingest: boolean;
}

/** A queue's function gets this many more instances than its trigger may use, so that Lambda never throttles it. */
export const SPARE = 2;

/** AWS lets no account reserve its last hundred instances. */
const ALWAYS_UNRESERVED = 100;

/** How much concurrency must be unreserved before AWS grants these shares. */
export function quotaFor(shares: Pick<Share, "instances">[]): number {
  return shares.reduce((sum, { instances }) => sum + instances, ALWAYS_UNRESERVED);
}
