import { createPortal } from "../shared/portal/app.ts";
import { siteHandlers } from "./support/site-handler.ts";

export const { handler, streamed } = siteHandlers(createPortal, "portalUrl");
