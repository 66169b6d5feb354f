import { App } from "aws-cdk-lib";
import { readSettings } from "../shared/config/settings.ts";
import { CarrelStack } from "./carrel-stack.ts";

const app = new App();
new CarrelStack(app, app.node.tryGetContext("stack") ?? "Carrel", { settings: await readSettings(".") });
