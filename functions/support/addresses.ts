import { GetParameterCommand, SSMClient } from "@aws-sdk/client-ssm";
import { z } from "zod";

const addressesSchema = z.object({ portalUrl: z.url(), replayUrl: z.url() });

export type Addresses = z.infer<typeof addressesSchema>;

/** From SSM, since a distribution's host name in its own function's environment would be a dependency cycle. */
export async function readAddresses(parameter: string): Promise<Addresses> {
  const { Parameter } = await new SSMClient({}).send(new GetParameterCommand({ Name: parameter }));
  return addressesSchema.parse(JSON.parse(Parameter?.Value ?? ""));
}
