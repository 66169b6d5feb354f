import { GetParameterCommand, SSMClient } from "@aws-sdk/client-ssm";
import { messageOf, SetupError } from "../errors.ts";
import { parseSeams, type Seams } from "./seams.ts";
import { parseSettings, type Settings } from "./settings.ts";

/** What a deployed stack says of itself in its SSM parameter. */
export async function readStack(name: string): Promise<{ seams: Seams; settings: Settings }> {
  const parameter = `/carrel/${name}`;
  const client = new SSMClient({});
  try {
    const { Parameter } = await client.send(new GetParameterCommand({ Name: parameter }));
    const { env, settings } = JSON.parse(Parameter?.Value ?? "");
    return { seams: parseSeams(env, parameter), settings: parseSettings(settings, parameter) };
  } catch (cause) {
    const absent = (cause as Error).name === "ParameterNotFound";
    const reason = absent ? `this account and region have no SSM parameter ${parameter}` : messageOf(cause);
    throw new SetupError(`Cannot read the stack ${name}: ${reason}`, { cause });
  } finally {
    client.destroy();
  }
}
