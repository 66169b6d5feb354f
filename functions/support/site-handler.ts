import { injectLambdaContext } from "@aws-lambda-powertools/logger/middleware";
import middy from "@middy/core";
import type { LambdaFunctionURLEvent } from "aws-lambda";
import type { Holdings } from "../../shared/carrel.ts";
import { type Addresses, readAddresses } from "./addresses.ts";
import { required } from "./environment.ts";
import { requestOf, resultOf, streamedResultOf } from "./function-url.ts";
import { deployedHoldings } from "./holdings.ts";
import { logger } from "./logger.ts";
import { once } from "./once.ts";

type CreateApp = (
  holdings: Holdings,
  site: Addresses & { audience: "public" },
) => { fetch(request: Request): Response | Promise<Response> };

const UNAVAILABLE = {
  statusCode: 503,
  headers: { "content-type": "text/plain; charset=utf-8", "cache-control": "no-store", "retry-after": "30" },
  body: "This site is not available just now. Please try again in a minute.\n",
};

/** The handlers for the two function URLs behind a distribution. `streamed` has the paths whose replies may be large. */
export function siteHandlers(createApp: CreateApp, address: keyof Addresses) {
  const holdings = deployedHoldings();
  const parameter = required("CARREL_PARAMETER");
  const site = once(async () => {
    const addresses = await readAddresses(parameter);
    return { app: createApp(holdings, { ...addresses, audience: "public" }), origin: addresses[address] };
  });

  const handlerFor = (toResult: (response: Response) => Promise<object>, streamifyResponse: boolean) =>
    middy<LambdaFunctionURLEvent>({ timeoutEarlyInMillis: 500, streamifyResponse })
      .use(injectLambdaContext(logger))
      .onError((request) => {
        logger.error("A request failed", { error: request.error });
        request.response = UNAVAILABLE;
      })
      .handler(async (event) => {
        const { app, origin } = await site();
        return toResult(await app.fetch(requestOf(event, origin)));
      });
  return { handler: handlerFor(resultOf, false), streamed: handlerFor(streamedResultOf, true) };
}
