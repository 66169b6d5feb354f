import { injectLambdaContext } from "@aws-lambda-powertools/logger/middleware";
import middy from "@middy/core";
import type { LambdaFunctionURLEvent } from "aws-lambda";
import type { Holdings } from "../../shared/carrel.ts";
import { type Addresses, readAddresses } from "./addresses.ts";
import { required } from "./environment.ts";
import { requestOf, resultOf } from "./function-url.ts";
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

/** A handler for the function URL behind one of the two distributions. */
export function siteHandler(createApp: CreateApp, address: keyof Addresses) {
  const holdings = deployedHoldings();
  const parameter = required("CARREL_PARAMETER");
  const site = once(async () => {
    const addresses = await readAddresses(parameter);
    return { app: createApp(holdings, { ...addresses, audience: "public" }), origin: addresses[address] };
  });

  return middy<LambdaFunctionURLEvent>({ timeoutEarlyInMillis: 500 })
    .use(injectLambdaContext(logger))
    .onError((request) => {
      logger.error("A request failed", { error: request.error });
      request.response = UNAVAILABLE;
    })
    .handler(async (event) => {
      const { app, origin } = await site();
      return resultOf(await app.fetch(requestOf(event, origin)));
    });
}
