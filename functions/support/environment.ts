import { SetupError } from "../../shared/base/errors.ts";
import { parseSettings, type Settings } from "../../shared/config/settings.ts";

/** A variable that the stack gives this function. */
export function required(name: string): string {
  const value = process.env[name];
  if (!value) throw new SetupError(`${name} is not set in this function's environment.`);
  return value;
}

/** The carrel.json that the stack was deployed with. */
export function deployedSettings(): Settings {
  return parseSettings(JSON.parse(required("CARREL_SETTINGS")), "CARREL_SETTINGS");
}
