import { createReplay } from "../shared/replay/app.ts";
import { siteHandler } from "./support/site-handler.ts";

export const handler = siteHandler(createReplay, "replayUrl");
