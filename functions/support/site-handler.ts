import { injectLambdaContext } from "@aws-lambda-powertools/logger/middleware";
import middy from "@middy/core";
import type { LambdaFunctionURLEvent } from "aws-lambda";
import { SetupError } from "../../shared/base/errors.ts";
import type { MetricName } from "../../shared/config/metrics.ts";
import { type Addresses, type DeployedStack, readStack } from "../../shared/config/stack.ts";
import { required } from "./environment.ts";
import { following } from "./following.ts";
import { HANDED_OVER, isFault, requestOf, resultOf, streamedResultOf } from "./function-url.ts";
import { deployedHoldings } from "./holdings.ts";
import { logger, report } from "./monitoring.ts";

interface App {
  fetch(request: Request): Response | Promise<Response>;
}

type CreateApp = (
  holdings: ReturnType<typeof deployedHoldings>,
  site: Addresses & { audience: "public" },
  stack: DeployedStack,
) => App | Promise<App>;

const UNAVAILABLE = {
  statusCode: 503,
  headers: { "content-type": "text/plain; charset=utf-8", "cache-control": "no-store", "retry-after": "30" },
  body: "This site is not available just now. Please try again in a minute.\n",
};

const ERRORS = {
  portalUrl: "PortalErrors",
  replayUrl: "ReplayErrors",
  staffReplayUrl: "ReplayErrors",
} satisfies Record<string, MetricName>;

/** The handlers for the two function URLs behind a distribution. `streamed` has the paths whose replies may be large. */
export function siteHandlers(createApp: CreateApp, address: keyof Addresses) {
  const holdings = deployedHoldings();
  const name = required("CARREL_STACK");
  const countError = () => report({ [ERRORS[address]]: 1 });
  // A distribution's host name in its own function's environment would be a dependency cycle.
  const read = () => readStack(name);
  const site = following(read, async (stack) => {
    const origin = stack.addresses[address];
    if (!origin) throw new SetupError(`The stack ${name} does not yet have a ${address}.`);
    return { app: await createApp(holdings, { ...stack.addresses, audience: "public" }, stack), origin };
  });

  async function respond(event: LambdaFunctionURLEvent): Promise<Response> {
    const { app, origin } = await site();
    const response = await app.fetch(requestOf(event, origin));
    if (isFault(response)) countError();
    return response;
  }

  const guarded = (streamifyResponse: boolean) =>
    middy<LambdaFunctionURLEvent>({ timeoutEarlyInMillis: 500, streamifyResponse })
      .use(injectLambdaContext(logger))
      .onError((request) => {
        logger.error("A request failed", { error: request.error });
        countError();
        request.response = UNAVAILABLE;
      });
  return {
    handler: guarded(false).handler(async (event) => resultOf(await respond(event))),
    streamed: guarded(true).handler(async (event) =>
      event.requestContext.http.method === "GET" ? streamedResultOf(await respond(event)) : HANDED_OVER,
    ),
  };
}
