import { GetParameterCommand, SSMClient } from "@aws-sdk/client-ssm";
import * as z from "zod";
import { messageOf, SetupError } from "../base/errors.ts";
import { type BackEnds, parseBackEnds } from "./back-ends.ts";
import { parseSettings, type Settings } from "./settings.ts";
import type { Share } from "./shares.ts";
import { parameterOf } from "./stack-parameter.ts";

const addressesSchema = z.object({
  portalUrl: z.url(),
  replayUrl: z.url(),
  staffReplayUrl: z.url().optional(),
});

export type Addresses = z.infer<typeof addressesSchema>;

export interface DeployedStack {
  backEnds: BackEnds;
  settings: Settings;
  addresses: Addresses;
  shares: Share[];
  /** The names of the EventBridge rules that the stack cannot do without. */
  rules: string[];
}

/** What a deployed stack says of itself in its SSM parameter. */
export async function readStack(name: string): Promise<DeployedStack> {
  const parameter = parameterOf(name);
  const client = new SSMClient({});
  try {
    const { Parameter } = await client.send(new GetParameterCommand({ Name: parameter }));
    const { env, settings, shares, rules, ...addresses } = JSON.parse(Parameter?.Value ?? "");
    return {
      backEnds: parseBackEnds(env, parameter),
      settings: parseSettings(settings, parameter),
      addresses: addressesSchema.parse(addresses),
      shares,
      rules,
    };
  } catch (cause) {
    const absent = (cause as Error).name === "ParameterNotFound";
    const reason = absent ? `this account and region have no SSM parameter ${parameter}` : messageOf(cause);
    throw new SetupError(`Cannot read the stack ${name}: ${reason}`, { cause });
  } finally {
    client.destroy();
  }
}
