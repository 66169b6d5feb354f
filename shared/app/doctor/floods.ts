import {
  GetAccountSettingsCommand,
  GetFunctionConcurrencyCommand,
  LambdaClient,
} from "@aws-sdk/client-lambda";
import pMap from "p-map";
import { quotaFor, type Share, SPARE } from "../../config/shares.ts";
import { fault, type Outcome, ok } from "./finding.ts";

/** AWS's code for Lambda's "Concurrent executions", and the quota of an account that is no longer new. */
const QUOTA_CODE = "L-B99A9384";
const USUAL_QUOTA = 1000;
const SEE_FLOODGATE = "If this lasts, see FloodgateFailing in docs/operations.md.";

/** Whether each function has as much of its share as the account's quota allows, and none is paused. */
export async function checkFloods(shares: Share[]): Promise<Outcome> {
  const lambda = new LambdaClient({});
  const found = await pMap(shares, async (share) => {
    const reply = await lambda.send(new GetFunctionConcurrencyCommand({ FunctionName: share.name }));
    return { ...share, reserved: reply.ReservedConcurrentExecutions };
  });
  const lacking = found
    .map((share) => ({ ...share, instances: share.instances - (share.reserved ?? 0) }))
    .filter(({ instances }) => instances > 0);
  if (lacking.length === 0)
    return ok("Each function has its own concurrency, so a flood takes none from ingest");

  const { AccountLimit } = await lambda.send(new GetAccountSettingsCommand({}));
  const { ConcurrentExecutions: quota = 0, UnreservedConcurrentExecutions: unreserved = 0 } =
    AccountLimit ?? {};
  const needed = quota - unreserved + quotaFor(lacking);
  const figures = `The account's Lambda quota is ${quota}, and all shares need ${needed}`;
  const askForMore =
    `"aws service-quotas request-service-quota-increase --service-code lambda --quota-code ${QUOTA_CODE} ` +
    `--desired-value ${Math.max(needed, USUAL_QUOTA)}"`;

  const stopped = found.filter(({ reserved }) => reserved === 0);
  const ofIngest = stopped.find(({ ingest }) => ingest);
  if (ofIngest)
    return fault(
      `Someone has throttled ${ofIngest.name}, so nothing is ingested`,
      `Run "aws lambda delete-function-concurrency --function-name ${ofIngest.name}".`,
    );
  if (stopped.length > 0)
    return fault(
      `The sites are paused, so that a flood of requests does not starve ingest. ${figures}`,
      `They open again within half an hour of its end. To keep them open in the next, run ${askForMore}.`,
    );
  if (quota >= needed)
    return fault(
      `Not every function has its share. ${figures}`,
      `Shares are asked for every five minutes. ${SEE_FLOODGATE}`,
    );
  const cramped = found.find(
    ({ ingest, instances, reserved }) => ingest && (reserved ?? unreserved) < instances - SPARE,
  );
  if (cramped)
    return fault(
      `Lambda runs ${cramped.reserved ?? unreserved} of ${cramped.name} at once, and its queue asks for ` +
        `${cramped.instances - SPARE}, so jobs are refused and may be given up. ${figures}`,
      `Lower "workers" and deploy, or run ${askForMore}.`,
    );
  const protection = found.some(({ ingest, reserved }) => ingest && !reserved)
    ? "A flood of requests would pause the sites, so that ingest goes on"
    : "Ingest has its own concurrency, but not every site has a ceiling";
  return ok(`${protection}. ${figures}. To ask for more, run ${askForMore}`);
}
