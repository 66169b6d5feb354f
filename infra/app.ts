import { App, Errors } from "aws-cdk-lib";
import { SetupError } from "../shared/base/errors.ts";
import { readSettings } from "../shared/config/settings.ts";
import { CarrelStack } from "./carrel-stack.ts";

const app = new App();
try {
  new CarrelStack(app, app.node.tryGetContext("stack") ?? "Carrel", { settings: await readSettings(".") });
} catch (error) {
  if (!(error instanceof SetupError || Errors.isValidationError(error))) throw error;
  console.error(error.message);
  process.exit(1);
}
