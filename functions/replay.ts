import { createReplay } from "../shared/replay/app.ts";
import { siteHandlers } from "./support/site-handler.ts";

export const { handler, streamed } = siteHandlers(createReplay, "replayUrl");
