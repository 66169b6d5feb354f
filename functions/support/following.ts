import { isDeepStrictEqual } from "node:util";
import { isRecent } from "../../shared/base/clock.ts";
import { logger } from "./monitoring.ts";

export const LOOK_EVERY_MS = 60_000;

/**
 * Keeps what `make` builds of the stack's parameter, and builds it anew when that has changed. A deployment writes
 * the parameter after the functions, and restarts none of them for it.
 */
export function following<Stack, Value>(
  read: () => Promise<Stack>,
  make: (stack: Stack) => Promise<Value>,
): () => Promise<Value> {
  let last: { stack: Stack; value: Value } | undefined;
  let looked = 0;
  return async () => {
    if (last && isRecent(looked, LOOK_EVERY_MS)) return last.value;
    looked = Date.now();
    try {
      const stack = await read();
      if (!last || !isDeepStrictEqual(stack, last.stack)) last = { stack, value: await make(stack) };
    } catch (error) {
      if (!last) throw error;
      logger.warn("Cannot follow the stack's parameter, so the site goes on as it was", { error });
    }
    return last.value;
  };
}
