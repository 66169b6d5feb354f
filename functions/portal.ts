import { createPortal } from "../shared/portal/app.ts";
import { siteHandler } from "./support/site-handler.ts";

export const handler = siteHandler(createPortal, "portalUrl");
